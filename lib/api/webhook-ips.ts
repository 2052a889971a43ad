import type { Handler } from "hono";
import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import type { Context } from "@/lib/features/common/service";
import { readWebhookIps } from "@/lib/features/webhook-ips/read";

/** Anybody may ask, so Postgres is asked at most once a second. */
export function webhookIpsHandler({ db }: Context): Handler {
  const latest = new LRUCache({ max: 1, ttl: 1000, fetchMethod: () => readWebhookIps(db, Date.now()) });
  return async (c) => {
    const list = await latest.forceFetch("list");
    // An empty list would have a script shut every sender out.
    if (list.ips.length === 0) {
      throw new HookhaulError(
        "not_found",
        "The operator has not published where webhooks come from. Verify their signatures, or ask for the list.",
      );
    }
    return c.json(list, 200, { "cache-control": "public, max-age=300" });
  };
}
