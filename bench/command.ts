import { availableParallelism, cpus } from "node:os";
import { InvalidArgumentError } from "commander";
import { exitOnStartupError } from "@/cli/common/exit";
import { onStopSignal } from "@/cli/common/signals";

export const MACHINE = `${availableParallelism()} cores (${cpus()[0]?.model}), Node.js ${process.versions.node}`;

export const wholeNumber = (min: number, max: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Use a whole number from ${min} to ${max}.`);
};

/** Ctrl-C aborts the signal, and the process ends once `work` has stopped what it started. */
export async function runInterruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const interruption = new AbortController();
  onStopSignal(
    () => interruption.abort(),
    () => console.error("Still stopping the servers."),
  );
  try {
    await work(interruption.signal);
  } catch (error) {
    if (!interruption.signal.aborted) exitOnStartupError(error);
    console.error("Interrupted. Everything has been stopped.");
    process.exit(130);
  }
}

export function logProgress(text: string): void {
  console.error(`${process.uptime().toFixed(0).padStart(5)} s  ${text}`);
}

export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    work.then(resolve, reject);
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
  });
}
