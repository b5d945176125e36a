import { createHash } from "node:crypto";

/** Choices that follow from a seed. Streams of different names do not disturb each other. */
export function randomFrom(seed, stream) {
  let [block, used, count] = [Buffer.alloc(0), 0, 0];
  const fraction = () => {
    if (used === block.length)
      [block, used] = [
        createHash("shake256", { outputLength: 1024 }).update(`${seed}/${stream}/${count++}`).digest(),
        0,
      ];
    used += 4;
    return block.readUInt32LE(used - 4) / 2 ** 32;
  };
  const below = (limit) => Math.floor(fraction() * limit);
  return {
    below,
    chance: (probability) => fraction() < probability,
    pick: (...options) => options[below(options.length)],
  };
}
