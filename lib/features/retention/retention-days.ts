import { LRUCache } from "lru-cache";
import { sql, type Sql } from "@/lib/platform/database/database";

const DEFAULT_DAYS = 90;

const cache = new LRUCache<Sql, number>({
  max: 1,
  ttl: 1000,
  async fetchMethod(db) {
    const [row] = await db.query<{ days: number | null }>(
      sql`SELECT retention_days AS days FROM installation`,
    );
    return row!.days ?? DEFAULT_DAYS;
  },
});

/** Cached, because a publish may need the value. */
export const retentionDays = (db: Sql): Promise<number> => cache.forceFetch(db);
