import { Hono } from "hono";
import { HookhaulError } from "@/lib/contract/errors";
import type { Operation } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { healthRoutes } from "@/lib/platform/process/health-routes";
import * as services from "@/lib/features/services";
import { webMetrics } from "@/lib/features/metrics/collect";
import type { AnyService, Context } from "@/lib/features/common/service";
import { docsRoutes } from "./docs";
import type { ApiEnv } from "./env";
import { metricsRoute } from "./metrics";
import { problemResponse } from "./problem";
import { handleValidationRequest, asWebhookTarget } from "./v1/cloud-events-webhook";
import { handlerFor } from "./v1/handler";
import { webhookIpsHandler } from "./webhook-ips";

export const API_PATHS =
  /^\/(v1|(ingest\/)?api\/v1|healthz|readyz|\.well-known\/webhook-ips|metrics|mcp)([/?]|$)/;

const PUBLISHING: Operation[] = [operations.events.publish, operations.events.publishBatch];

export function createApi(context: Context): Hono<ApiEnv> {
  const app = new Hono<ApiEnv>();
  app.route("/", healthRoutes(context.db));
  app.route("/", metricsRoute(context, webMetrics(context)));

  app.route("/", docsRoutes(context));
  app.get("/.well-known/webhook-ips", webhookIpsHandler(context));

  for (const service of Object.values<AnyService>(services)) {
    const { method, path } = service.operation;
    const handler = handlerFor(service, context);
    if (PUBLISHING.includes(service.operation))
      app.post(path, asWebhookTarget(handler)).options(handleValidationRequest);
    else app.on(method, path.replace(/\{(\w+)\}/g, ":$1"), handler);
  }

  let svix: Promise<Hono<ApiEnv>> | undefined;
  app.on("ALL", ["/api/v1/*", "/ingest/api/v1/*"], async ({ req, env }) =>
    (await (svix ??= import("./svix/app").then(({ svixApi }) => svixApi(context)))).fetch(req.raw, env),
  );

  app.post("/mcp", async (request) => (await import("./mcp/handler")).handleMcp(request, context));

  app.notFound(({ req }) => {
    const allowed = app.routes
      .filter(({ path }) => new RegExp(`^${path.replace(/:\w+/g, "[^/]+")}$`).test(req.path))
      .map(({ method }) => method)
      .join(", ");
    if (!allowed) {
      const hint = /\/(event-types|pins)\//.test(req.path) ? " Write a / in an event type as %2F." : "";
      throw new HookhaulError("not_found", `There is no route ${req.path}.${hint} See /reference.`);
    }
    const error = new HookhaulError(
      "method_not_allowed",
      `${req.path} accepts ${allowed}, not ${req.method}.`,
    );
    return problemResponse(error, context.log, { allow: allowed });
  });
  app.onError((error) => problemResponse(error, context.log));
  return app;
}
