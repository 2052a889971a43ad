/** npm passes on a Ctrl-C that the terminal has already sent here, so a quick repeat is the same request. */
const SAME_REQUEST_MS = 1000;

/** Calls `stop` on the first request to stop, and `hurry` on a later one. */
export function onStopSignal(stop: () => void, hurry: () => void): void {
  let firstAt: number | undefined;
  const handle = () => {
    if (firstAt === undefined) {
      firstAt = performance.now();
      stop();
    } else if (performance.now() - firstAt > SAME_REQUEST_MS) hurry();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, handle);
}

/** npm cannot pass on a SIGKILL, so its scripts give its pid and this process looks for itself. */
export function stopWithParent(pid: number): void {
  const timer = setInterval(() => {
    if (process.ppid === pid) return;
    clearInterval(timer);
    process.kill(process.pid, "SIGTERM");
  }, 250).unref();
}

/** For a command that runs until it is told to stop, or until nobody reads its output. */
export function stopSignal(): AbortSignal {
  const asked = new AbortController();
  onStopSignal(
    () => asked.abort(),
    () => process.exit(130),
  );
  process.stdout.on("error", () => asked.abort());
  return asked.signal;
}
