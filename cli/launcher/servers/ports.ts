import { randomInt } from "node:crypto";
import { createServer } from "node:net";

export const LOOPBACK = "127.0.0.1";

/** Stays below the ephemeral port range, where an outgoing connection could take the port. */
export async function findFreePort(preferred?: number): Promise<number> {
  const port = preferred ?? randomInt(15_000, 32_768);
  return (await isFree(port)) ? port : findFreePort();
}

export function isFree(port: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = createServer();
    probe.on("error", (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? resolve(false) : reject(error),
    );
    probe.listen(port, LOOPBACK, () => probe.close(() => resolve(true)));
  });
}
