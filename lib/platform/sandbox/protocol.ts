import type { TransformationErrorType } from "@/lib/contract/transformation";

export interface Task {
  expression: string;
  /** JSON. Without it, the expression is only parsed. */
  input?: Buffer;
}

/** How a task is to be run. */
export interface Terms {
  /** The processor time at which its process ends. */
  limitMs: number;
  /** The processor time at which it stops by itself if it can, which saves the process. */
  briefMs?: number;
}

export interface Failure {
  type: TransformationErrorType;
  message: string;
  /** Hookhaul is at fault, and not the tenant's expressions. */
  isOwn?: true;
}

export type Result = { body: Buffer; failure?: never } | { failure: Failure; body?: never };

/** A sandbox's answer to a task. */
export interface Report {
  result: Result;
  /** It failed for want of time, or needs more than a brief go. */
  isUnfinished: boolean;
  cpuMs: number;
  /** How much larger the task left its process. */
  grownMib: number;
  /** It holds so much memory that the next task could be blamed for it. */
  isSpent: boolean;
}

/** What a sandbox prints before it ends itself. */
export const LAST_WORDS = { time: "out of time", memory: "out of memory" };
