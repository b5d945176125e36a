import { block, record } from "../../fields/block.ts";
import { list } from "../../fields/collections.ts";
import { text } from "../../fields/scalars.ts";
import { member, newNodes } from "../../fields/table.ts";
import { texts } from "../value-types.ts";

const unread = { read: false } as const;

const bond = record({
  name: member(text, "Name", "Name of the bond, such as bond0."),
  subnet: member(text, "Subnet", "Subnet that it takes its address from."),
});

const bonds = member(list(bond), "Bonds", "A subnet for each bond.");

// biome-ignore format: one row a line
const allocationPolicy = record({
  bond_policy: member(block({ bond_default_subnet: member(text, "BondDefaultSubnet", "Subnet of the bonds that are not named."), bonds }), "BondPolicy", "For every node."),
  machine_type_policy: member(list(record({ machine_type: member(text, "MachineType", "Machine type."), bonds })), "MachineTypePolicy", "For the nodes of a machine type."),
  node_policy: member(list(record({ node_id: member(text, "NodeId", "Node."), bonds })), "NodePolicy", "For single nodes."),
});

const existingVpd = block({
  vpd_id: member(text, "VpdId", "Id of the VPD."),
  vpd_subnets: member(texts, "VpdSubnets", "Ids of its subnets.", unread),
});

const newSubnet = record({
  subnet_cidr: member(text, "SubnetCidr", "Its addresses."),
  subnet_type: member(text, "SubnetType", "Its type, such as OOB."),
  zone_id: member(text, "ZoneId", "Its zone."),
});

const newVpd = block({
  cen_id: member(text, "CenId", "Cloud Enterprise Network instance."),
  cloud_link_id: member(text, "CloudLinkId", "Lingjun connection."),
  cloud_link_cidr: member(text, "CloudLinkCidr", "Addresses of that connection."),
  monitor_vpc_id: member(text, "MonitorVpcId", "VPC for monitoring."),
  monitor_vswitch_id: member(text, "MonitorVswitchId", "vSwitch for monitoring."),
  vpd_cidr: member(text, "VpdCidr", "Addresses of the VPD."),
  vpd_subnets: member(list(newSubnet), "VpdSubnets", "Its subnets."),
});

// biome-ignore format: one row a line
export const networks = block({
  vpc_id: member(text, "VpcId", "VPC."),
  vswitch_id: member(text, "VSwitchId", "vSwitch."),
  vswitch_zone_id: member(text, "VSwitchZoneId", "Zone of the vSwitch.", unread),
  security_group_id: member(text, "SecurityGroupId", "Security group."),
  tail_ip_version: member(text, "TailIpVersion", "IP version of the computing network.", unread),
  vpd_info: member(existingVpd, "VpdInfo", "An existing Lingjun network (VPD)."),
  new_vpd_info: member(newVpd, "NewVpdInfo", "A VPD to create with the cluster.", unread),
  ip_allocation_policy: newNodes(list(allocationPolicy), "IpAllocationPolicy", "How nodes get their addresses. Sent again with every node that is added.", unread),
});
