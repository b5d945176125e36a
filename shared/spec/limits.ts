export const MAX_SPEC_BYTES = 1024 * 1024;
export const MAX_POOLS = 200;
export const MAX_NODES = 5000;
/** The deepest argument, a kubelet's reserved memory, is 9 levels down. */
export const MAX_DEPTH = 32;
