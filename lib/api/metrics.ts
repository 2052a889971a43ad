import { Hono } from "hono";
import type { Metric } from "@/lib/infra/metrics";
import { authorize } from "@/lib/services/access/actor";
import type { Context } from "@/lib/services/service";
import type { ApiEnv } from "./app";
import { problemResponse } from "./problem";
import { actorOf } from "./visitor";

/** `/metrics`, for the web process and for workers. */
export function metricsRoute(
  context: Pick<Context, "authenticator" | "settings" | "log">,
  collect: () => Promise<Metric[]>,
): Hono<ApiEnv> {
  return new Hono<ApiEnv>()
    .get("/metrics", async ({ env }) => {
      authorize(await actorOf(context, env.incoming), "scrape");
      // A process that is never scraped neither loads prom-client nor samples its own event loop.
      const { expose } = await import("@/lib/infra/prometheus");
      return expose(await collect());
    })
    .onError((error) => problemResponse(error, context.log));
}
