import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { HookhaulError } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { sql, type Sql, type Statement, type Store } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";

const TTL_S = 24 * 3600;
/** A lock is renewed while its request runs, so this is how long a crashed process blocks a key. */
const LOCK_S = 10;
const RENEW_MS = 2000;
const MAX_WAIT_MS = 12_000;

export interface StoredResponse {
  status: number;
  body: string | null;
}

/** A request that holds the lock on its Idempotency-Key. */
export interface IdempotentRequest {
  id: Buffer;
  fingerprint: Buffer;
  /** An outage or a crash interrupted an earlier try, which may have taken effect. */
  wasInterrupted: boolean;
  /** Saves the response for `result` in the transaction that makes the change, so that both commit or neither does. */
  save(transaction: Store, result: unknown): Promise<void>;
}

interface Options<Result> {
  actorId: string;
  path: string;
  key: string;
  body: string;
  /** Svix repeats the first response whatever the body is, where Hookhaul's own API reports a conflict. */
  allowsOtherBody?: boolean | undefined;
  /** The endpoint or event whose erasure also deletes the record. */
  payloadSourceId?: string | undefined;
  run(request: IdempotentRequest): Promise<Result>;
  toResponse(result: unknown): StoredResponse;
}

const inSeconds = (seconds: number) => sql`now() + make_interval(secs => ${seconds}::int)`;

const inProgressError = () =>
  new HookhaulError(
    "conflict",
    "The first request with this Idempotency-Key is still running. Retry this request shortly.",
    { retryAfterS: 2 },
  );

export const keyReusedError = () =>
  new HookhaulError(
    "idempotency_conflict",
    "This Idempotency-Key was already used with a different body or query. Use a new key for each request.",
  );

/**
 * Runs a request once for its Idempotency-Key, and returns the same response to every retry. Errors are not saved, so
 * a failed request can be corrected and retried with the same key.
 */
export async function runIdempotently<Result>(
  runtime: Runtime,
  options: Options<Result>,
): Promise<StoredResponse & { replayed?: true }> {
  const record = new IdempotencyRecord(runtime, options);
  const deadline = Date.now() + MAX_WAIT_MS;
  for (let delayMs = 20; ; delayMs = Math.min(delayMs * 2, 500)) {
    const lock = await record.lock();
    if (lock) return record.run(lock.wasInterrupted);
    const saved = await record.read();
    if (saved) return saved;
    if (Date.now() > deadline) throw inProgressError();
    await sleep(delayMs);
  }
}

class IdempotencyRecord<Result> {
  private readonly id: Buffer;
  private readonly fingerprint: Buffer;
  private isSaved = false;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: Options<Result>,
  ) {
    this.id = hash("sha256", JSON.stringify([options.actorId, options.path, options.key]), "buffer");
    this.fingerprint = Buffer.from(runtime.vault.digest(options.body));
  }

  /** Returns nothing if the key has a response, or another request holds its lock. */
  async lock() {
    const { id, fingerprint } = this;
    const source = this.options.payloadSourceId;
    const [lock] = await this.runtime.db.query<{ wasInterrupted: boolean }>(sql`
      WITH earlier AS (SELECT FROM kept_replies WHERE id = ${id} AND expires_at >= now())
      INSERT INTO kept_replies AS record (id, fingerprint, quotes, locked_until, expires_at)
      VALUES (${id}, ${fingerprint}, ${source ? uuidOf(source) : null}::uuid, ${inSeconds(LOCK_S)}, ${inSeconds(TTL_S)})
      ON CONFLICT (id) DO UPDATE
      SET fingerprint = excluded.fingerprint, quotes = excluded.quotes, reply = NULL,
        locked_until = excluded.locked_until, expires_at = excluded.expires_at
      WHERE record.expires_at < now() OR (record.reply IS NULL AND record.locked_until < now())
      RETURNING EXISTS (SELECT FROM earlier) AS "wasInterrupted"`);
    return lock;
  }

  /** A locked response is not final: a new endpoint is verified after its commit. */
  async read() {
    const { db, vault } = this.runtime;
    const [row] = await db.query<{ fingerprint: Buffer; reply: Buffer | null; locked: boolean | null }>(sql`
      SELECT fingerprint, reply, locked_until >= now() AS locked FROM kept_replies
      WHERE id = ${this.id} AND expires_at >= now()`);
    if (row && !this.options.allowsOtherBody && !this.fingerprint.equals(row.fingerprint))
      throw keyReusedError();
    if (!row?.reply || row.locked) return undefined;
    const response = JSON.parse(vault.decrypt(row.reply, this.id.toString("hex"))) as StoredResponse;
    return { ...response, replayed: true as const };
  }

  async run(wasInterrupted: boolean) {
    const { id, fingerprint, options } = this;
    const save = async (transaction: Sql, result: unknown) => {
      const change = this.setResponse(options.toResponse(result));
      // No row matches if this process stalled past its lock and a retry took the key over.
      this.isSaved = (await this.update(transaction, change, sql`reply IS NULL`)).length > 0;
      if (!this.isSaved) throw inProgressError();
    };
    const renewal = setInterval(
      () => void this.tryUpdate(sql`locked_until = ${inSeconds(LOCK_S)}`, sql`locked_until >= now()`),
      RENEW_MS,
    );
    const unlock = sql`locked_until = ${inSeconds(-1)}`;
    try {
      const response = options.toResponse(await options.run({ id, fingerprint, wasInterrupted, save }));
      await this.tryUpdate(sql`${this.setResponse(response)}, ${unlock}`);
      return response;
    } catch (error) {
      if (!(error instanceof HookhaulError)) {
        // The database may be unavailable, and waiting for it again would delay the 503.
        void this.tryUpdate(unlock);
        throw error;
      }
      // A rejected request changed nothing, so its retry must not count as interrupted.
      const isUnused = !this.isSaved && !wasInterrupted;
      const released = await this.tryUpdate(isUnused ? sql`expires_at = ${inSeconds(-1)}` : unlock);
      // A retry that took the key over may have made the change that caused this error.
      const saved = released?.length === 0 && (await this.read());
      if (saved) return saved;
      throw error;
    } finally {
      clearInterval(renewal);
    }
  }

  private setResponse(response: StoredResponse): Statement {
    const encrypted = this.runtime.vault.encrypt(JSON.stringify(response), this.id.toString("hex"));
    return sql`reply = ${encrypted}, expires_at = ${inSeconds(TTL_S)}`;
  }

  private update(db: Sql, change: Statement, condition: Statement) {
    return db.query(sql`
      UPDATE kept_replies SET ${change}
      WHERE id = ${this.id} AND fingerprint = ${this.fingerprint} AND ${condition} RETURNING 1`);
  }

  /** The request's own result matters more to its caller than a failure here. */
  private tryUpdate(change: Statement, condition = sql`(reply IS NULL OR ${this.isSaved}::boolean)`) {
    const { db, log } = this.runtime;
    return this.update(db, change, condition).catch(
      (err: unknown) => void log.warn({ err }, "could not update an idempotency record"),
    );
  }
}
