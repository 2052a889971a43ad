import { readFileSync } from "node:fs";

/** Empty for a process that has just ended. */
export function procFile(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** The fields of `stat` after the process name, which may contain spaces. */
export const statusFields = (pid: number) => procFile(pid, "stat").split(") ").at(-1)!.split(" ");
