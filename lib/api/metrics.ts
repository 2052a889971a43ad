import { Hono } from "hono";
import type { Metric } from "@/lib/platform/telemetry/metrics";
import { authorize } from "@/lib/features/auth/actor";
import type { Context } from "@/lib/features/common/service";
import type { ApiEnv } from "./env";
import { problemResponse } from "./problem";
import { authenticateRequest } from "./request-auth";

/** `/metrics`, for the web process and for workers. */
export function metricsRoute(
  context: Pick<Context, "authenticator" | "settings" | "log">,
  collect: () => Promise<Metric[]>,
): Hono<ApiEnv> {
  return new Hono<ApiEnv>()
    .get("/metrics", async ({ env }) => {
      authorize(await authenticateRequest(context, env.incoming), "scrape");
      // A process that is never scraped neither loads prom-client nor samples its own event loop.
      const { prometheusResponse } = await import("@/lib/platform/telemetry/prometheus");
      return prometheusResponse(await collect());
    })
    .onError((error) => problemResponse(error, context.log));
}
