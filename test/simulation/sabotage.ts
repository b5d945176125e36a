/** Each takes one safeguard out of a handler's runtime, to show that the checker notices. */
export const SABOTAGES = {
  /** Nothing that a run has sent a create for can be seen by that run. */
  "look-before-resend": (runtime, { lost }) => ({
    ...runtime,
    cloud: {
      async call(region, api, ...rest) {
        if (lost.has(api.action)) return {};
        const list = { CreateCluster: "DescribeClustersForRegion", CreateClusterNodePool: "DescribeClusterNodePools" }[
          api.action
        ];
        try {
          return await runtime.cloud.call(region, api, ...rest).finally(() => list && lost.clear());
        } catch (error) {
          if (list && error.trouble === "unknown") lost.add(list);
          throw error;
        }
      },
    },
  }),

  /** Each run finds a lease of its own. */
  lease: (runtime, { runId }) => {
    const own =
      (method) =>
      (key, ...rest) =>
        runtime.store[method](key.startsWith("ledger/") ? `${key}/${runId}` : key, ...rest);
    return { ...runtime, store: { ...runtime.store, get: own("get"), put: own("put") } };
  },

  drain: (runtime) => ({
    ...runtime,
    cloud: {
      call: (region, api, input, ...rest) =>
        runtime.cloud.call(region, api, { ...input, query: { ...input?.query, drain_node: undefined } }, ...rest),
    },
  }),
};
