import { rm } from "node:fs/promises";
import { join } from "node:path";
import { makeServerFolder } from "@/cli/launcher/servers/account";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { startServerProcess } from "@/cli/launcher/servers/server-process";
import { createTemporaryFolder } from "@/cli/launcher/servers/temporary-folder";
import { signalTree } from "@/tests/harness/process-tree";

/** A folder for servers that a test starts, which are killed and removed with it in the hook `atEnd`. */
export async function serverGroup(atEnd) {
  const root = await createTemporaryFolder("test");
  const folder = join(root, "servers");
  makeServerFolder(folder);
  const running = new Set();
  atEnd(async () => {
    await Promise.all([...running].map((server) => server.kill()));
    await rm(root, { recursive: true, force: true });
  });

  function keep({ url, pid, exited }) {
    const server = {
      url,
      freeze: () => void signalTree(pid, "SIGSTOP"),
      async kill() {
        if (running.delete(server)) signalTree(pid, "SIGKILL");
        await exited;
      },
    };
    running.add(server);
    return server;
  }

  /** Waits until `probe` resolves. */
  async function start(name, command, probe) {
    const logFile = join(folder, `${name}.log`);
    return keep(await startServerProcess({ name, command, probe, url: "", stopSignal: "TERM", logFile }));
  }
  return { folder, keep, start };
}

export async function freePorts(count) {
  const ports = new Set();
  while (ports.size < count) ports.add(await findFreePort());
  return [...ports];
}
