import { Hono } from "hono";
import { expose, type Metric } from "@/lib/infra/metrics";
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
      return expose(await collect());
    })
    .onError((error) => problemResponse(error, context.log));
}
