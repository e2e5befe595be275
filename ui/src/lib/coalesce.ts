// Coalescing of repeated loads. Unlike debouncing, it adds no delay, and responses are never reordered.

/**
 * Returns a function that runs `load`, at most once at a time. Calls made during a run cause one further run. Each
 * call resolves when no run is left. `load` must not reject.
 */
export function coalesceCalls(load: () => Promise<void>): () => Promise<void> {
  let pendingLoad: Promise<void> | null = null;
  let isStale = false;

  async function loadWhileStale(): Promise<void> {
    while (isStale) {
      isStale = false;
      await load();
    }
    pendingLoad = null;
  }

  return () => {
    isStale = true;
    return (pendingLoad ??= loadWhileStale());
  };
}
