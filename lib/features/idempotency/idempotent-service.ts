import { hash } from "node:crypto";
import { HookhaulError } from "@/lib/contract/errors";
import type { InputOf, Operation } from "@/lib/contract/operation";
import { parseWithRawJson, stringifyWithRawJson } from "@/lib/contract/raw-json";
import { sql, type Store } from "@/lib/platform/database/database";
import { service, type Caller, type Context, type ServiceResult } from "@/lib/features/common/service";

export const IDEMPOTENCY_TTL_S = 24 * 3600;

/** A request that came with an Idempotency-Key. */
export interface IdempotentRequest {
  id: Buffer<ArrayBuffer>;
  fingerprint: Buffer;
  /** Set by a service that has answered with an earlier request's result. */
  isReplayed?: true;
}

export const keyReusedError = () =>
  new HookhaulError(
    "idempotency_conflict",
    "This Idempotency-Key was already used with another body or query. Give each request a key of its own.",
  );

export const requestInProgressError = () =>
  new HookhaulError(
    "conflict",
    "The first request with this Idempotency-Key is still running. Send this again shortly.",
    { retryAfterS: 2 },
  );

/** Saves a result in the transaction that brings it about, and gives it back. */
export type SaveResult<Op> = <Kept extends ServiceResult<Op>>(
  transaction: Store,
  result: Kept,
) => Promise<Kept>;

export const skipSaveResult = async <Kept>(_transaction: Store, result: Kept) => result;

/**
 * A service that does harm if it runs twice. A reply is kept only after the commit, so a crash or a cut connection can
 * lose it. The repeat then finds the result that was committed with the change.
 */
export function idempotentService<Op extends Operation>(
  operation: Op,
  run: (
    input: InputOf<Op>,
    caller: Caller,
    context: Context,
    keep: SaveResult<Op>,
  ) => Promise<ServiceResult<Op>>,
) {
  return service(operation, async (input, caller, context) => {
    if (!caller.idempotentRequest) return run(input, caller, context, skipSaveResult);
    const { find, keep } = committedResult(operation, caller.idempotentRequest, context);
    const earlier = await find();
    if (earlier) return earlier;
    let isKept = false;
    try {
      return await run(input, caller, context, async (transaction, result) => {
        await keep(transaction, result);
        isKept = true;
        return result;
      });
    } catch (error) {
      // The refusal may be due to the first request's own change, whose commit was slow.
      const late = !isKept && error instanceof HookhaulError && (await find());
      if (late) return late;
      throw error;
    }
  });
}

function committedResult<Op extends Operation>(
  operation: Op,
  keyed: IdempotentRequest,
  { db, vault }: Context,
) {
  const { fingerprint } = keyed;
  const owner = hash("sha256", keyed.id.toString("hex") + operation.path);
  const id = Buffer.from(owner, "hex");
  return {
    async find(): Promise<ServiceResult<Op> | undefined> {
      const [first] = await db.query<{ fingerprint: Buffer; reply: Buffer }>(sql`
        SELECT fingerprint, reply FROM kept_replies WHERE id = ${id} AND expires_at >= now()`);
      if (!first) return undefined;
      if (!fingerprint.equals(first.fingerprint)) throw keyReusedError();
      keyed.isReplayed = true;
      const text = vault.decrypt(first.reply, owner);
      return parseWithRawJson(text, operation.rawJsonInResponse ?? [], { nulls: false }) as ServiceResult<Op>;
    },

    async keep(transaction: Store, result: ServiceResult<Op>): Promise<void> {
      const sealed = vault.encrypt(stringifyWithRawJson(result), owner);
      const kept = await transaction.query(sql`
        INSERT INTO kept_replies AS kept (id, fingerprint, reply, expires_at)
        VALUES (${id}, ${fingerprint}, ${sealed}, now() + make_interval(secs => ${IDEMPOTENCY_TTL_S}::int))
        ON CONFLICT (id) DO UPDATE
        SET fingerprint = excluded.fingerprint, reply = excluded.reply, expires_at = excluded.expires_at
        WHERE kept.expires_at < now()
        RETURNING 1`);
      // The other one's commit was slow, or this process stood still for longer than its claim.
      if (kept.length === 0) throw requestInProgressError();
    },
  };
}
