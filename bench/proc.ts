import { readFileSync } from "node:fs";

/** Empty for a process that has just ended. */
export function procFile(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** Those of `stat` that follow the name, which may hold spaces. The first is the state. */
export const statusFields = (pid: number) => procFile(pid, "stat").split(") ").at(-1)!.split(" ");
