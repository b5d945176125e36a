import { expect } from "vitest";

/**
 * Ways to carry out a request: undisturbed, with every reply lost, and with a kill at its first or second
 * write. Each gives the final result, with all the writes that it took.
 */
export const DISTURBANCES = [
  ["undisturbed", (cloud, request) => cloud.request(request)],
  [
    "with every reply lost",
    (cloud, request) => {
      cloud.loseEveryReply();
      return cloud.request(request);
    },
  ],
  ...[1, 2].map((nth) => [
    `killed at write ${nth}`,
    async (cloud, request) => {
      const from = cloud.exchanges.length;
      expect(await cloud.kill(request, /./, nth)).toBe(true);
      return { ...(await cloud.request(request)), writes: cloud.writes(from) };
    },
  ]),
];
