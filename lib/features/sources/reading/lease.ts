import { newUuid } from "@/lib/contract/ids";
import { LEASE_GRACE_MS } from "@/lib/features/sources/store";
import { sql, type Sql } from "@/lib/platform/database/database";

const WORKER_ID = newUuid();

const fromNow = (ms: number) => sql`now() + ${ms}::int * interval '1 ms'`;

/**
 * Shows that this worker reads a source, and holds its error. An exclusive lease only saves work: two workers that read
 * at once both publish in order from the oldest message, so the slower one publishes only duplicates.
 */
export class SourceLease {
  private readonly slot: string;

  constructor(
    private readonly db: Sql,
    private readonly source: { id: string; revision: number },
    private readonly durationMs: number,
    isExclusive: boolean,
  ) {
    this.slot = isExclusive ? "" : WORKER_ID;
  }

  /** The last error stays, so that a source does not look healthy just because a worker is trying again. */
  async acquire(): Promise<boolean> {
    const { id, revision } = this.source;
    const acquired = await this.db.query(sql`
      WITH abandoned AS (
        DELETE FROM source_leases
        WHERE source_id = ${id}::uuid AND slot <> ${this.slot} AND expires_at < ${fromNow(-LEASE_GRACE_MS)}
      )
      INSERT INTO source_leases AS l (source_id, slot, worker_id, revision, expires_at)
      SELECT id, ${this.slot}, ${WORKER_ID}::uuid, revision, ${fromNow(this.durationMs)} FROM sources
      WHERE id = ${id}::uuid AND revision = ${revision}::int AND NOT EXISTS (
        SELECT FROM source_leases
        WHERE source_id = id AND slot = ${this.slot} AND worker_id <> ${WORKER_ID}::uuid AND expires_at > now()
      )
      FOR KEY SHARE
      ON CONFLICT (source_id, slot) DO UPDATE
      SET worker_id = excluded.worker_id, revision = excluded.revision, expires_at = excluded.expires_at,
        error = CASE WHEN l.revision = excluded.revision THEN l.error END
      WHERE l.worker_id = excluded.worker_id OR l.expires_at <= now()
      RETURNING 1`);
    return acquired.length > 0;
  }

  /** Without `error`, the last error stays. Returns false if another worker has taken over. */
  async renew(error?: string | null): Promise<boolean> {
    const renewed = await this.db.query(sql`
      UPDATE source_leases
      SET expires_at = ${fromNow(this.durationMs)}, error = ${error === undefined ? sql`error` : error}
      WHERE ${this.isOwn} RETURNING 1`);
    return renewed.length > 0;
  }

  /** A failing worker also releases its lease, since another worker may be able to reach the source. */
  async release(error: string | null): Promise<void> {
    await this.db.query(
      sql`UPDATE source_leases SET expires_at = now(), error = ${error} WHERE ${this.isOwn}`,
    );
  }

  private get isOwn() {
    return sql`source_id = ${this.source.id}::uuid AND slot = ${this.slot} AND worker_id = ${WORKER_ID}::uuid`;
  }
}
