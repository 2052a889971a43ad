import { Hono } from "hono";
import { sql, type Database } from "@/lib/platform/database/database";

/** Redis is not checked, since Hookhaul works without it. */
export function healthRoutes(db: Database, isWorking: () => boolean = () => true): Hono {
  const probe = db.reserve(1, { timeoutMs: 2000 });
  return new Hono()
    .get("/healthz", (c) => c.json({ status: "ok" }))
    .get("/readyz", async (c) => {
      const isDatabaseUp = await probe.query(sql`SELECT 1`).then(
        () => true,
        () => false,
      );
      return isDatabaseUp && isWorking() ? c.json({ status: "ok" }) : c.json({ status: "unavailable" }, 503);
    });
}
