import { OpenApiGeneratorV31, OpenAPIRegistry, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { STATUS_CODES } from "node:http";
import type {
  OperationObject,
  ParameterObject,
  RequestBodyObject,
  ResponseObject,
  SchemaObject,
} from "openapi3-ts/oas31";
import { z } from "zod";
import type { Operation } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import {
  hasPermission,
  PERMISSIONS,
  ROLE_SCOPES,
  type PermissionRule,
  type Principal,
} from "@/lib/contract/permissions";
import { idempotencyHeader } from "@/lib/contract/schemas/new-event";
import { problem } from "@/lib/contract/schemas/problem";
import { version } from "@/package.json";
import { errorHeaders, RESPONSE_HEADERS, successHeaders } from "./openapi-headers";
import { adaptSchema } from "./openapi-schemas";

export type Audience = "admin" | "tenant";

/** An owner has every permission that a tenant can get without an admin's help. */
const OWNER: Principal = { type: "user", role: "owner", scopes: ROLE_SCOPES.owner, tenant: {} };

export function openApiDocument(publicUrl: string | undefined, audience: Audience = "admin") {
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "apiKey", { type: "http", scheme: "bearer" });
  for (const [name, header] of Object.entries(RESPONSE_HEADERS))
    registry.registerComponent("headers", name, header);
  for (const [group, members] of Object.entries(operations)) {
    for (const [name, operation] of Object.entries<Operation>(members)) {
      if (audience === "tenant" && !hasPermission(OWNER, operation.permission)) continue;
      registry.registerPath({ operationId: `${group}.${name}`, tags: [group], ...describe(operation) });
    }
  }
  // A named schema is described by its first use, so a schema first used as nullable would be nullable everywhere.
  const named = [...z.globalRegistry._idmap.values()].map((schema) => ({
    type: "schema" as const,
    schema: schema as z.ZodType,
  }));
  const document = new OpenApiGeneratorV31([...named, ...registry.definitions]).generateDocument({
    openapi: "3.1.0",
    info: { title: "Hookhaul", version, ...(audience === "tenant" && { "x-audience": audience }) },
    servers: [{ url: publicUrl ?? "/" }],
  });
  const routes = Object.values(document.paths!).flatMap((path) => Object.values(path) as OperationObject[]);
  const schemas = [...Object.values(document.components!.schemas!), ...routes.flatMap(schemasIn)];
  for (const schema of schemas) adaptSchema(schema as SchemaObject);
  return document;
}

function schemasIn({ parameters = [], requestBody, responses }: OperationObject) {
  const messages = [requestBody, ...Object.values(responses!)] as (
    RequestBodyObject | ResponseObject | undefined
  )[];
  const media = messages.flatMap((message) => Object.values(message?.content ?? {}));
  return [...(parameters as ParameterObject[]), ...media].flatMap(({ schema }) => schema ?? []);
}

/** A boolean parameter is parsed from text, so it would be described as a string. */
function withBooleans({ shape }: z.ZodObject) {
  const fields = Object.entries<z.ZodType>(shape).map(([name, field]) => {
    if (field.safeParse("true").data !== true) return [name, field];
    const { success: isOptional, data: defaultValue } = field.safeParse(undefined);
    const flag = z
      .boolean()
      .meta({ ...field.meta(), ...(defaultValue !== undefined && { default: defaultValue }) });
    return [name, isOptional ? flag.optional() : flag];
  });
  return z.object(Object.fromEntries(fields));
}

function describe(operation: Operation): RouteConfig {
  const { method, path, summary, description, params, query, body, status, okWhen, response } = operation;
  const { scope, orScope, andScope }: PermissionRule = PERMISSIONS[operation.permission];
  const headers = successHeaders(operation);
  const content = response && { "application/json": { schema: response } };
  return {
    method: method.toLowerCase() as RouteConfig["method"],
    path,
    summary,
    description,
    security: [
      { apiKey: [scope, andScope].filter((each) => each != null) },
      ...(orScope ? [{ apiKey: [orScope] }] : []),
    ],
    request: {
      params,
      query: query && withBooleans(query),
      headers: method === "POST" ? idempotencyHeader : undefined,
      body: body && {
        required: !body.safeParse({}).success,
        content: { "application/json": { schema: body } },
      },
    },
    responses: {
      [status]: { description: STATUS_CODES[status]!, headers, content },
      ...(okWhen && { 200: { description: okWhen, headers, content } }),
      default: {
        description: "An error",
        headers: errorHeaders(),
        content: { "application/problem+json": { schema: problem } },
      },
    },
  };
}
