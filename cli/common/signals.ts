/** npm forwards a Ctrl-C that the terminal has already sent here, so a quick second signal is a duplicate. */
const DUPLICATE_SIGNAL_MS = 1000;

/** Calls `stop` on the first stop signal, and `forceStop` on a later signal. */
export function onStopSignal(stop: () => void, forceStop: () => void): void {
  let firstAt: number | undefined;
  const handle = () => {
    if (firstAt === undefined) {
      firstAt = performance.now();
      stop();
    } else if (performance.now() - firstAt > DUPLICATE_SIGNAL_MS) forceStop();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, handle);
}

/** npm cannot forward SIGKILL, so the npm scripts pass npm's pid and this process polls for its exit. */
export function stopWithParent(pid: number): void {
  const timer = setInterval(() => {
    if (process.ppid === pid) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, 250).unref();
}

/** Aborts on a stop signal, or when standard output is closed. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  onStopSignal(
    () => controller.abort(),
    () => process.exit(130),
  );
  process.stdout.on("error", () => controller.abort());
  return controller.signal;
}
