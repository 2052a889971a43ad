import { createContext, Script } from "node:vm";

const slot: { work?: () => void } = createContext({});
const runSlot = new Script("work()");

export const isTimeout = (error: unknown) =>
  (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";

/**
 * A script's timeout ends whatever the script has called. Node.js keeps the time in another thread, and also reports a
 * timeout when only that thread was late, as it often is on a full machine. So work that got to its end stands.
 */
export function runWithTimeLimit<Result>(timeout: number, work: () => Result): Result {
  let end: { result: Result } | { error: unknown } | undefined;
  slot.work = () => {
    try {
      end = { result: work() };
    } catch (error) {
      end = { error };
    }
  };
  try {
    runSlot.runInContext(slot, { timeout });
  } catch (error) {
    end ??= { error };
  } finally {
    delete slot.work;
  }
  if ("error" in end!) throw end.error;
  return end!.result;
}
