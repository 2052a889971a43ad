import { setMaxListeners } from "node:events";

interface Part {
  stop(): Promise<unknown>;
}

/** Takes charge of stopping something. */
export type RegisterCleanup = <Kept extends Part>(part: Kept) => Kept;

/** What a run has started. Stopping aborts `signal`, and then stops the parts from the newest to the oldest. */
export function createCleanupScope(interrupted: AbortSignal) {
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  setMaxListeners(0, signal);
  const parts: Part[] = [];
  const keep: RegisterCleanup = (part) => (parts.unshift(part), part);
  async function stop(): Promise<void> {
    over.abort();
    for (const part of parts) await part.stop();
  }
  return { keep, signal, stop };
}
