// A seeded linear congruential generator, for reproducible random test input.

/** Returns `randomInt(limit)`, which generates an integer in [0, limit). */
export function createRandom(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}
