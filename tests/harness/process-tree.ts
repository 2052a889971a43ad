import { execFileSync } from "node:child_process";

/** Every living process. A zombie has ended, and only waits for its parent to notice. */
function processTable() {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state?.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

export function childrenOf(root: number, table = processTable()): number[] {
  return table.filter(({ parent }) => parent === root).map(({ pid }) => pid);
}

export function descendantsOf(root: number, table = processTable()): number[] {
  return childrenOf(root, table).flatMap((pid) => [pid, ...descendantsOf(pid, table)]);
}

export function stillRunning(pids: number[]): number[] {
  return processTable()
    .map(({ pid }) => pid)
    .filter((pid) => pids.includes(pid));
}

/** Signals a process and all below it. Postgres gives each backend its own group, so a group signal misses them. */
export function signalTree(root: number, signal: NodeJS.Signals): number[] {
  // Stopped first, so that it starts no child that the listing would miss.
  signalIfRunning(root, "SIGSTOP");
  const tree = [...descendantsOf(root), root];
  for (const pid of tree) signalIfRunning(pid, signal);
  return tree;
}

export function signalIfRunning(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}
