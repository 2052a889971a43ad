import type { Handler } from "hono";
import { LRUCache } from "lru-cache";
import { HookhaulError } from "@/lib/contract/errors";
import type { Context } from "@/lib/features/common/service";
import { readWebhookIps } from "@/lib/features/webhook-ips/read";

/** This route needs no key, so the database is queried at most once a second. */
export function webhookIpsHandler({ db }: Context): Handler {
  const latest = new LRUCache({ max: 1, ttl: 1000, fetchMethod: () => readWebhookIps(db, Date.now()) });
  return async (c) => {
    const list = await latest.forceFetch("list");
    // An empty list would make a firewall script block every webhook.
    if (list.ips.length === 0) {
      throw new HookhaulError(
        "not_found",
        "The operator has not published the IP addresses that webhooks come from. Verify webhook signatures, or ask the operator for the list.",
      );
    }
    return c.json(list, 200, { "cache-control": "public, max-age=300" });
  };
}
