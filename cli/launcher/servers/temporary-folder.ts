import { chmod, mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Also deletes the folders of interrupted runs, whose servers have stopped by themselves. */
export async function createTemporaryFolder(purpose: "demo" | "test"): Promise<string> {
  const prefix = `hookhaul-${purpose}-${process.getuid?.()}-`;
  for (const name of await readdir(tmpdir())) {
    if (!name.startsWith(prefix) || isRunning(parseInt(name.slice(prefix.length)))) continue;
    await rm(join(tmpdir(), name), { recursive: true, force: true, maxRetries: 3 });
  }
  const folder = await mkdtemp(join(tmpdir(), `${prefix}${process.pid}-`));
  await chmod(folder, 0o711);
  return folder;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}
