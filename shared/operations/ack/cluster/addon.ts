import { ACK } from "../../../cloud/apis.ts";
import { canonical, objectIn } from "../../../fields/json.ts";
import type { AckParams } from "../../../plan/ack/actions.ts";
import type { Performer } from "../../contract.ts";
import { followUpdate, write } from "../tasks.ts";
import { readAddons } from "./read.ts";

export const changeAddon: Performer<AckParams["change-addon"]> = {
  async prepare(site, { clusterId, how, name, version, config }) {
    const ids = [clusterId];
    switch (how) {
      case "install":
        return write(site, ACK.InstallClusterAddons, { ids, body: [{ name, version, config }] });
      case "upgrade":
        return write(site, ACK.UpgradeClusterAddons, { ids, body: [{ component_name: name, next_version: version }] });
      case "configure":
        return write(site, ACK.ModifyClusterAddon, { ids: [clusterId, name], body: { config } });
      case "uninstall":
        return write(site, ACK.UnInstallClusterAddons, { ids, body: [{ name }] });
    }
  },

  check(site, { clusterId, how, name, version, config, lesson }, receipt) {
    return followUpdate(site, receipt, lesson, async () => {
      const live = (await readAddons(site, clusterId, [{ name, config }])).get(name);
      const applied = {
        install: live !== undefined,
        upgrade: live?.version === version,
        configure: canonical(objectIn(live?.config)) === canonical(objectIn(config)),
        uninstall: live === undefined,
      }[how];
      return { busy: live?.state?.endsWith("ing") ? live.state : undefined, applied };
    });
  },
};
