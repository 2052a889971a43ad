import { Hono, type Handler } from "hono";
import type { ApiEnv } from "@/lib/api/env";
import { handlerFor } from "@/lib/api/v1/handler";
import type { Context } from "@/lib/features/common/service";
import { applicationRoutes } from "./applications";
import { attemptRoutes } from "./attempts";
import { authenticationRoutes } from "./authentication";
import { actionRoutes } from "./endpoint-actions";
import { headerRoutes } from "./endpoint-headers";
import { secretRoutes } from "./endpoint-secrets";
import { endpointRoutes } from "./endpoints";
import { asSvixError } from "./errors";
import { eventTypeRoutes } from "./event-types";
import { messageRoutes } from "./messages";
import { taskRoutes } from "./tasks";
import { UNSUPPORTED } from "./unsupported";

export const svixRoutes = [
  ...applicationRoutes,
  ...authenticationRoutes,
  ...endpointRoutes,
  ...secretRoutes,
  ...headerRoutes,
  ...actionRoutes,
  ...eventTypeRoutes,
  ...messageRoutes,
  ...attemptRoutes,
  ...taskRoutes,
];

export function svixApi(context: Context): Hono<ApiEnv> {
  // Older clients end every path with a slash.
  const app = new Hono<ApiEnv>({ strict: false });
  app.get("/api/v1/health", (c) => c.body(null, 204));

  for (const service of svixRoutes) {
    const { operation } = service;
    const handle = handlerFor(service, context, { allowsOtherBody: true });
    const translated: Handler<ApiEnv> = async (c, next) => {
      const response = (await handle(c, next)) as Response;
      return response.status < 400 ? response : asSvixError(response, operation);
    };
    // Svix's Python SDK does not escape the slash in a name such as orders/create.
    const path = operation.path.replace(/\{(\w+)\}/g, ":$1").replace(":event_type_name", "$&{.+}");
    app.on(operation.method, path, translated);
  }

  app.notFound((c) => {
    const { method, path } = c.req;
    const [, feature, alternative] = UNSUPPORTED.find(([pattern]) => pattern.test(path)) ?? [];
    return feature
      ? c.json(
          {
            code: "not_implemented",
            detail: `Hookhaul's Svix API does not support ${feature}. ${alternative}`,
          },
          501,
        )
      : c.json({ code: "not_found", detail: `There is no route ${method} ${path}.` }, 404);
  });
  return app;
}
