// Polling for a condition, which tests use instead of fixed sleeps.

import { setTimeout } from 'node:timers/promises';

/** Only a failing test waits this long, so the value allows for a heavily loaded machine. */
export const TEST_TIMEOUT_MS = Number(process.env.TEST_TIMEOUT_MS ?? 60_000);
const POLL_INTERVAL_MS = 10;

/** As a `blockUntil` value, stalls a mock response for the rest of the test. */
export const NEVER_RESOLVES = new Promise(() => {});

/**
 * Polls `predicate` and resolves to its first truthy result. An exception counts as a falsy result, and the last one is
 * reported on timeout. Node's `t.waitFor` is not used: it keeps polling if its timeout fires during an async check.
 */
export async function waitUntil(predicate, timeoutMs = TEST_TIMEOUT_MS) {
  const deadline = performance.now() + timeoutMs;
  let lastError;
  do {
    try {
      const result = await predicate();
      if (result) return result;
    } catch (error) {
      lastError = error;
    }
    await setTimeout(POLL_INTERVAL_MS);
  } while (performance.now() < deadline);
  throw new Error(`waitUntil timed out after ${timeoutMs} ms: ${lastError?.message ?? predicate}`, {
    cause: lastError,
  });
}
