import { OpenApiGeneratorV31, OpenAPIRegistry, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { STATUS_CODES } from "node:http";
import type { Operation } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { PERMISSIONS } from "@/lib/contract/permissions";
import { idempotencyHeader } from "@/lib/contract/schemas/new-event";
import { problem } from "@/lib/contract/schemas/problem";
import { version } from "@/package.json";

export function openApiDocument(publicUrl: string | undefined) {
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "apiKey", { type: "http", scheme: "bearer" });
  for (const [group, members] of Object.entries(operations)) {
    for (const [name, operation] of Object.entries<Operation>(members)) {
      registry.registerPath({ operationId: `${group}.${name}`, tags: [group], ...describe(operation) });
    }
  }
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: "3.1.0",
    info: { title: "Hookhaul", version },
    servers: [{ url: publicUrl ?? "/" }],
  });
}

function describe(operation: Operation): RouteConfig {
  const { method, path, summary, description, params, query, body, status, okWhen, reply } = operation;
  const { scope } = PERMISSIONS[operation.permission];
  const content = reply && { "application/json": { schema: reply } };
  return {
    method: method.toLowerCase() as RouteConfig["method"],
    path,
    summary,
    description,
    security: [{ apiKey: scope ? [scope] : [] }],
    request: {
      params,
      query,
      headers: method === "POST" ? idempotencyHeader : undefined,
      body: body && {
        required: !body.safeParse({}).success,
        content: { "application/json": { schema: body } },
      },
    },
    responses: {
      [status]: { description: STATUS_CODES[status]!, content },
      ...(okWhen && { 200: { description: okWhen, content } }),
      default: { description: "An error", content: { "application/problem+json": { schema: problem } } },
    },
  };
}
