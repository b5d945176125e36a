import { dedicated, managed } from "../support/specs.ts";
import { AckWorkload } from "./ack-workload.ts";
import { ApsaraWorkload } from "./apsara-workload.ts";
import { EfloWorkload } from "./eflo-workload.ts";

/** A seed picks one. Those that are listed more often are picked more often. */
export const WORKLOADS = [
  ...Array(3).fill((rig, random) => new AckWorkload(rig, random, managed)),
  (rig, random) => new AckWorkload(rig, random, dedicated),
  (rig, random) => new EfloWorkload(rig, random),
  (rig, random) => new ApsaraWorkload(rig, random),
];
