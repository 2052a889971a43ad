import type { FieldError } from "@/lib/contract/errors";
import type { TASKS } from "./tasks";

export type SchemaTasks = typeof TASKS;

export interface ThreadLimits {
  /** For one job. */
  limitMs: number;
  /** For the schemas of a check that the thread has not seen, on top of that. */
  compileMs: number;
  /** A costly job puts its owner in debt for this many times as long as it took. */
  debtFactor: number;
  /** An owner with more debt than this is turned away. */
  creditMs: number;
  /** Those who have used half their credit share the time that one of them would get. */
  isShared?: true;
}

export interface SchemaJob<Name extends keyof SchemaTasks = keyof SchemaTasks> {
  /** Owners take turns. */
  owner: string;
  task: Name;
  input: Parameters<SchemaTasks[Name]>[0];
  /** Of the data in it. */
  size: number;
}

export type SchemaJobResult<Result = unknown> =
  | { is: "done"; result: Result }
  | { is: "refused"; errors: FieldError[] }
  /** `isKnown` if its schema missed an earlier compile, so that another go is in vain. */
  | { is: "too_costly"; isKnown?: true }
  | { is: "turned_away"; retryAfterS: number };

export type SchemaJobResponse = { id: number } & ({ outcome: SchemaJobResult } | { error: unknown });
