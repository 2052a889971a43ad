import { z } from "zod";
import type { InputOf, Operation } from "@/lib/contract/operation";
import { service, type AnyService, type Caller, type Context } from "@/lib/services/service";

type Definition = Omit<Operation, "summary" | "reply">;

/** The presenters name every field that they send. */
const asPresented = z
  .custom<{ createdNothing?: boolean }>()
  .transform(({ createdNothing: _createdNothing, ...reply }) => reply);

/** One of Svix's routes, served by the same handler as Hookhaul's own. */
export function route<const Def extends Definition>(
  definition: Def,
  run: (input: InputOf<Def>, caller: Caller, context: Context) => Promise<object | void>,
): AnyService {
  const operation: Operation = {
    ...definition,
    path: `/api/v1${definition.path}`,
    summary: "",
    reply: definition.status === 204 ? undefined : asPresented,
  };
  return service(operation, run as never);
}

export function listOf<Row>(
  page: { rows: Row[]; next_cursor: string | null },
  present: (row: Row) => object,
) {
  const { rows, next_cursor } = page;
  return { data: rows.map(present), iterator: next_cursor, prevIterator: null, done: next_cursor === null };
}
