import type { TransformationErrorType } from "@/lib/contract/transformation";

export interface Task {
  expression: string;
  /** JSON. Without an input, the expression is only parsed. */
  input?: Buffer;
}

export interface Failure {
  type: TransformationErrorType;
  message: string;
  /** Hookhaul is at fault, and not the tenant's expressions. */
  isInternal?: true;
}

export type Result = { body: Buffer; failure?: never } | { failure: Failure; body?: never };

/** A sandbox's response to a task. */
export interface Report {
  result: Result;
  cpuMs: number;
  /** The task was stopped at a limit, or took so much memory that its process must be replaced. */
  hitLimit: boolean;
  /** The process has exited, or holds so much memory that the next task could be blamed for it. */
  needsRestart: boolean;
}

/** What a sandbox prints before it exits at a limit. */
export const EXIT_MESSAGES = { time: "out of time", memory: "out of memory" };
