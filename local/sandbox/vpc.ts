import { type Action, Refusal, rpcAction } from "./action.ts";

export const THE_VPC = "vpc-sandbox";

/** vsw-a1 and vsw-a2 share a zone, and vsw-b1 is in another. */
export const zoneOf = (region: string, vSwitchId: string): string =>
  `${region}-${"hijk"[(vSwitchId.charCodeAt(4) || 0) % 4]}`;

export const vpcActions: Action[] = [
  rpcAction(
    "2016-04-28",
    "DescribeVSwitchAttributes",
    ["VSwitchId"],
    ({ world, query: { VSwitchId = "", RegionId = "" } }) => {
      if (!VSwitchId.startsWith("vsw-"))
        throw new Refusal(404, "InvalidVswitchID.NotFound", "The specified vSwitch does not exist.");
      const AvailableIpAddressCount = world.settings.freeAddresses;
      return {
        VSwitchId,
        VpcId: THE_VPC,
        ZoneId: zoneOf(RegionId, VSwitchId),
        CidrBlock: "100.64.0.0/19",
        Status: "Available",
        AvailableIpAddressCount,
      };
    },
  ),
  rpcAction("2016-04-28", "DescribeNatGateways", ["VpcId", "PageNumber", "PageSize"], () => ({
    TotalCount: 0,
    NatGateways: { NatGateway: [] },
  })),
];
