import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { registerProcess } from "./process-registry";
import { explainOutage } from "@/lib/platform/database/error-hints";
import { openRuntime, type Runtime } from "./runtime";
import { readSettings } from "@/lib/platform/config/settings";
import { StartupError } from "./startup-error";

interface Started {
  port: number | undefined;
  drain(): Promise<void>;
}

/** The longest attempt, and time to record it. */
const DRAIN_LIMIT_MS = 75_000;

const LOW_MEMORY_V8_FLAGS = [
  // On a large machine V8 lets the heap grow to four times what is live before it collects. This makes that two.
  "--heap-growing-percent=100",
  // Optimizing the WebAssembly of Prisma and undici takes 80 MB that malloc never releases, and gains next to nothing.
  "--no-wasm-dynamic-tiering",
  "--no-wasm-tier-up",
];

/** Runs a web or worker process until a signal arrives or its launcher exits. */
export async function runProcess(
  name: string,
  start: (runtime: Runtime) => Promise<Started>,
): Promise<never> {
  for (const flag of LOW_MEMORY_V8_FLAGS) setFlagsFromString(flag);
  const stopRequested = new Promise<void>((resolve) => {
    for (const event of ["SIGTERM", "SIGINT", "disconnect"]) process.on(event, () => resolve());
    if (process.send && !process.connected) resolve();
  });
  try {
    // A migration can wait a long time for its locks, and nothing is in flight yet.
    const runtime = await Promise.race([openRuntime(readSettings(process.env), name), stopRequested]);
    if (!runtime) process.exit(0);
    const { port, drain } = await start(runtime);
    const unregister = registerProcess(runtime, name);
    runtime.log.info({ port }, "ready");
    if (process.connected) process.send?.({ ready: true, port });

    await stopRequested;
    runtime.log.info("draining");
    const drained = await Promise.race([drain().then(() => true), sleep(DRAIN_LIMIT_MS, false)]);
    if (!drained) runtime.log.error("stopped before everything in flight was recorded");
    await Promise.race([unregister().then(() => runtime.close()), sleep(2000)]);
    process.exit(drained ? 0 : 1);
  } catch (thrown) {
    const error = explainOutage(thrown);
    console.error(error instanceof StartupError ? error.message : error);
    process.exit(1);
  }
}

/** Returns the port, which the system picks when `port` is 0. */
export async function listen(server: Server, host: string, port: number, setting: string): Promise<number> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartupError(
      code === "EADDRINUSE"
        ? `Port ${port} is already in use: stop what is using it, or set ${setting} to another.`
        : `Cannot listen on ${host}:${port} (${code}): check HOST and ${setting}.`,
    );
  }
}
