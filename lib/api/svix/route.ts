import { z } from "zod";
import type { InputOf, Operation } from "@/lib/contract/operation";
import type { Store } from "@/lib/platform/database/database";
import { idempotentService, type SaveResult } from "@/lib/features/idempotency/idempotent-service";
import { service, type AnyService, type Caller, type Context } from "@/lib/features/common/service";

type Definition = Omit<Operation, "summary" | "response">;

/** Svix responses need no allow-list, because the presenters name every field. */
const asPresented = z
  .custom<{ createdNothing?: boolean }>()
  .transform(({ createdNothing: _createdNothing, ...response }) => response);

const operationOf = (definition: Definition): Operation => ({
  ...definition,
  path: `/api/v1${definition.path}`,
  summary: "",
  response: definition.status === 204 ? undefined : asPresented,
});

/** One of Svix's routes, served by the same handler as Hookhaul's own. */
export function route<const Def extends Definition>(
  definition: Def,
  run: (input: InputOf<Def>, caller: Caller, context: Context) => Promise<object | void>,
): AnyService {
  return service(operationOf(definition), run as never);
}

/** For a route that creates something by itself, and not through one of Hookhaul's own services. */
export function idempotentRoute<const Def extends Definition>(
  definition: Def,
  run: (
    input: InputOf<Def>,
    caller: Caller,
    context: Context,
    saveResult: SaveResult<{ response: typeof asPresented }>,
  ) => Promise<object>,
): AnyService {
  return idempotentService(operationOf(definition), run as never);
}

/** Calls one of Hookhaul's idempotent services, so that the idempotency record holds the response in Svix's shape. */
export async function callIdempotent<Input, Result, Presented>(
  target: (input: Input, caller: Caller, context: Context) => Promise<Result>,
  input: NoInfer<Input>,
  caller: Caller,
  context: Context,
  present: (result: Result, db: Store) => Presented,
): Promise<Awaited<Presented>> {
  const request = caller.idempotentRequest;
  const idempotentRequest = request && {
    ...request,
    save: async (transaction: Store, result: unknown) =>
      request.save(transaction, await present(result as Result, transaction)),
  };
  return await present(await target(input, { ...caller, idempotentRequest }, context), context.db);
}

export function presentList<Row>(
  page: { rows: Row[]; next_cursor: string | null },
  present: (row: Row) => object,
) {
  const { rows, next_cursor } = page;
  return { data: rows.map(present), iterator: next_cursor, prevIterator: null, done: next_cursor === null };
}
