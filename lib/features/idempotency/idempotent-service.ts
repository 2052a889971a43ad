import { hash } from "node:crypto";
import type { InputOf, Operation } from "@/lib/contract/operation";
import { parseWithRawJson } from "@/lib/contract/raw-json";
import { sql, type Store } from "@/lib/platform/database/database";
import { service, type Caller, type Context, type ServiceResult } from "@/lib/features/common/service";
import { keyReusedError, type IdempotentRequest } from "./records";

/** Saves a result in the transaction that makes the change, and returns the result. */
export type SaveResult<Op> = <Result extends ServiceResult<Op>>(
  transaction: Store,
  result: Result,
) => Promise<Result>;

export const saveResultFor =
  ({ idempotentRequest }: Caller) =>
  async <Result>(transaction: Store, result: Result) => {
    await idempotentRequest?.save(transaction, result);
    return result;
  };

/** A service that must not run twice, even if a crash or a lost connection hides its commit from the caller. */
export function idempotentService<Op extends Operation>(
  operation: Op,
  run: (
    input: InputOf<Op>,
    caller: Caller,
    context: Context,
    saveResult: SaveResult<Op>,
  ) => Promise<ServiceResult<Op>>,
) {
  return service(operation, async (input, caller, context) => {
    const request = caller.idempotentRequest;
    const legacy = request && (await findLegacyResult(operation, request, context));
    return legacy ?? run(input, caller, context, saveResultFor(caller));
  });
}

/** Version 0.1.0 committed the result in a second record, which is all that remains if it then lost the response. */
async function findLegacyResult<Op extends Operation>(
  { path, rawJsonInResponse = [] }: Op,
  request: IdempotentRequest,
  { db, vault }: Context,
) {
  const id = hash("sha256", request.id.toString("hex") + path);
  const [row] = await db.query<{ fingerprint: Buffer; reply: Buffer }>(sql`
    SELECT fingerprint, reply FROM kept_replies WHERE id = decode(${id}, 'hex') AND expires_at >= now()`);
  if (!row) return undefined;
  if (!request.fingerprint.equals(row.fingerprint)) throw keyReusedError();
  const text = vault.decrypt(row.reply, id);
  return parseWithRawJson(text, rawJsonInResponse, { nulls: false }) as ServiceResult<Op>;
}
