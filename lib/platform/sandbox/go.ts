import { evaluate } from "./evaluate";
import type { Report, Task } from "./protocol";
import { cpuMs } from "./watchdog";

/** Doubling a text costs nothing until it is read, and then only the end of the process could stop it. */
const LONGEST_TEXT = 1_000_000;

/** With `briefMs`, it gives up once it has taken that much processor time or has built a huge text. */
export async function haveAGo(
  task: Task,
  briefMs?: number,
): Promise<Pick<Report, "result" | "isUnfinished">> {
  if (briefMs === undefined) return { result: await evaluate(task), isUnfinished: false };
  const [endsByClock, endsByCpu] = [performance.now() + briefMs, cpuMs() + briefMs];
  const longest = LONGEST_TEXT + 2 * (task.input?.length ?? 0);
  let isUnfinished = false;
  const result = await evaluate(task, (value) => {
    // The clock is the cheaper to read, but it also counts time lost to other processes.
    isUnfinished ||= performance.now() > endsByClock && cpuMs() > endsByCpu;
    isUnfinished ||= typeof value === "string" && value.length > longest;
    // Every part that is under way throws, and an Error would cost each a stack trace.
    if (isUnfinished) throw { message: "It needs more than a brief go" };
  });
  return { result, isUnfinished };
}
