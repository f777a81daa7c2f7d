/**
 * Wrap an asynchronous task so that one call runs at a time and only the newest waits. Nothing stale queues up.
 * The wrapper's `busy` says whether any call is running.
 */
export function latestOnly(task) {
  let waiting = null;
  async function run(...args) {
    waiting = args;
    if (run.busy) return;
    run.busy = true;
    try {
      while (waiting) {
        const next = waiting;
        waiting = null;
        await task(...next);
      }
    } finally {
      run.busy = false;
    }
  }
  run.busy = false;
  return run;
}
