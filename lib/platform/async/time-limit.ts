import { createContext, Script } from "node:vm";

const slot: { work?: () => void } = createContext({});
const runSlot = new Script("work()");

export const isTimeout = (error: unknown) =>
  (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";

/**
 * A script's timeout also interrupts the functions that it calls. Node.js times the script in another thread, and
 * reports a timeout even when only that thread was late, which is common on a busy machine. So the result of
 * completed work is kept.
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
