// Wall-clock timing for the benchmarks.

/** Awaits `operation()` and resolves to `{elapsedMs, result}`. */
export async function measureTime(operation) {
  const startTimeMs = performance.now();
  const result = await operation();
  return { elapsedMs: Math.round(performance.now() - startTimeMs), result };
}

/**
 * Runs in the page. Clicks the last match of `selector` that starts with `textPrefix`, or types `inputText` into it.
 * Resolves to the milliseconds until the first animation frame in which `resultSelector` matches.
 */
export async function measureLatencyMs({ selector, textPrefix = '', inputText }, resultSelector) {
  const target = [...document.querySelectorAll(selector)].findLast((element) =>
    element.innerText.trim().startsWith(textPrefix),
  );
  const startTimeMs = performance.now();
  if (inputText) Object.assign(target, { value: inputText }).dispatchEvent(new Event('input', { bubbles: true }));
  else target.click();
  do await new Promise(requestAnimationFrame);
  while (!document.querySelector(resultSelector));
  return Math.round(performance.now() - startTimeMs);
}
