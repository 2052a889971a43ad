import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { HookhaulError } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { sql } from "@/lib/platform/database/database";
import type { Runtime } from "@/lib/platform/process/runtime";
import {
  requestInProgressError,
  IDEMPOTENCY_TTL_S,
  keyReusedError,
  type IdempotentRequest,
} from "./idempotent-service";

/** A claim is renewed while its request runs, so this is how long a crashed process blocks a key. */
const CLAIM_S = 10;
const RENEW_MS = 2000;
const WAIT_FOR_FIRST_MS = 12_000;

export interface StoredResponse {
  status: number;
  body: string | null;
}

type Work = (keyed: IdempotentRequest) => Promise<StoredResponse>;

interface Request {
  actorId: string;
  path: string;
  key: string;
  body: string;
  /** The endpoint or event whose erasure takes the reply with it. */
  quotes?: string | undefined;
}

/**
 * Runs `work` once for an Idempotency-Key, and gives its answer to every repeat. An error is not kept, so the request
 * can be corrected or tried again under the same key.
 */
export async function runIdempotently(
  runtime: Runtime,
  { actorId, path, key, body, quotes }: Request,
  work: Work,
): Promise<StoredResponse & { repeated?: true }> {
  const id = hash("sha256", JSON.stringify([actorId, path, key]), "buffer") as Buffer<ArrayBuffer>;
  const fingerprint = Buffer.from(runtime.vault.digest(body));
  const giveUpAt = Date.now() + WAIT_FOR_FIRST_MS;
  for (
    let pauseMs = 20;
    !(await claim(runtime, id, fingerprint, quotes));
    pauseMs = Math.min(pauseMs * 2, 500)
  ) {
    const first = await runtime.db.prisma.keptReply.findUnique({ where: { id } });
    if (first && !fingerprint.equals(first.fingerprint)) throw keyReusedError();
    if (first?.reply) {
      return {
        ...(JSON.parse(runtime.vault.decrypt(first.reply, id.toString("hex"))) as StoredResponse),
        repeated: true,
      };
    }
    if (Date.now() > giveUpAt) throw requestInProgressError();
    await sleep(pauseMs);
  }
  return runClaimed(runtime, { id, fingerprint }, work);
}

const after = (seconds: number) => sql`now() + make_interval(secs => ${seconds}::int)`;

async function claim({ db }: Runtime, id: Buffer, fingerprint: Buffer, quotes?: string): Promise<boolean> {
  const claimed = await db.query(sql`
    INSERT INTO kept_replies AS kept (id, fingerprint, quotes, expires_at)
    VALUES (${id}, ${fingerprint}, ${quotes ? uuidOf(quotes) : null}::uuid, ${after(CLAIM_S)})
    ON CONFLICT (id) DO UPDATE
    SET fingerprint = excluded.fingerprint, quotes = excluded.quotes, reply = NULL, expires_at = excluded.expires_at
    WHERE kept.expires_at < now()
    RETURNING 1`);
  return claimed.length > 0;
}

async function runClaimed({ db, vault, log }: Runtime, keyed: IdempotentRequest, work: Work) {
  const { id, fingerprint } = keyed;
  // The request's own outcome matters more to its caller than a failure here.
  const whileClaimed = (change: ReturnType<typeof sql>) =>
    db
      .query(
        sql`UPDATE kept_replies SET ${change} WHERE id = ${id} AND fingerprint = ${fingerprint} AND reply IS NULL`,
      )
      .catch((err: unknown) => log.warn({ err }, "an Idempotency-Key could not be updated"));
  const release = () => whileClaimed(sql`expires_at = ${after(-1)}`);
  const renewal = setInterval(() => void whileClaimed(sql`expires_at = ${after(CLAIM_S)}`), RENEW_MS);
  try {
    const answer = await work(keyed);
    if (keyed.isReplayed) {
      // Keeping this reply too would start its 24 hours again.
      await release();
      return { ...answer, repeated: true as const };
    }
    const sealed = vault.encrypt(JSON.stringify(answer), id.toString("hex"));
    await whileClaimed(sql`reply = ${sealed}, expires_at = ${after(IDEMPOTENCY_TTL_S)}`);
    return answer;
  } catch (error) {
    const released = release();
    // Any other error may mean that Postgres is away, and waiting for it again would delay the 503.
    if (error instanceof HookhaulError) await released;
    throw error;
  } finally {
    clearInterval(renewal);
  }
}
