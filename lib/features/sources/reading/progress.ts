import type { Lag } from "@/lib/features/sources/kind";
import { sql, type Sql } from "@/lib/platform/database/database";

/** Collects a reader's count and lag, so that a page of messages costs no extra statement. */
export class Progress {
  private accepted = 0;
  private lag: Lag | undefined;

  constructor(
    private readonly db: Sql,
    private readonly sourceId: string,
  ) {}

  countAccepted(count: number): void {
    this.accepted += count;
  }

  setLag(lag: Lag): void {
    this.lag = lag;
  }

  async save(): Promise<void> {
    const { accepted, lag } = this;
    if (accepted === 0 && !lag) return;
    [this.accepted, this.lag] = [0, undefined];
    const seconds = lag?.seconds === undefined ? null : Math.round(lag.seconds);
    const newLag = lag ? sql`${lag.messages}::bigint, ${seconds}::int` : sql`lag, lag_seconds`;
    const after = sql`(accepted + ${accepted}::int, ${newLag})`;
    try {
      await this.db.query(sql`
        UPDATE sources SET (accepted, lag, lag_seconds) = ${after}
        WHERE id = ${this.sourceId}::uuid AND (accepted, lag, lag_seconds) IS DISTINCT FROM ${after}`);
    } catch (error) {
      this.accepted += accepted;
      throw error;
    }
  }
}
