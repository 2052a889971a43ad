import type {
  OpenAPIObject,
  OperationObject,
  ParameterObject,
  RequestBodyObject,
  ResponseObject,
} from "openapi3-ts/oas31";
import { shapeOf, type Field, type Shape } from "./schema";
import { groupTitle } from "./labels";

export interface Route {
  /** The operationId, which is also the SDK's group.method. */
  id: string;
  method: string;
  path: string;
  summary: string;
  description?: string;
  /** Any one of these grants access, such as "read" or "manage and publish". */
  scopes: string[];
  pathFields: Field[];
  queryFields: Field[];
  headerFields: Field[];
  body?: Shape;
  /** Success statuses, most common first. */
  statuses: { code: string; description: string }[];
  response?: Shape;
}

export interface Group {
  id: string;
  title: string;
  routes: Route[];
}

export interface Api {
  version: string;
  url: string;
  /** The document has only the routes that a tenant can call. */
  isForTenant: boolean;
  groups: Group[];
}

const shallowFirst = (a: Route, b: Route) => a.path.split("/").length - b.path.split("/").length;

const isForTenant = ({ info }: OpenAPIObject) => info["x-audience"] === "tenant";

export function apiOf(document: OpenAPIObject, origin: string): Api {
  const groups = new Map<string, Group>();
  for (const [path, methods] of Object.entries(document.paths ?? {})) {
    for (const [method, operation] of Object.entries(methods) as [string, OperationObject][]) {
      const id = operation.tags![0]!;
      if (!groups.has(id)) groups.set(id, { id, title: groupTitle(id), routes: [] });
      groups.get(id)!.routes.push({ method: method.toUpperCase(), path, ...describe(operation, document) });
    }
  }
  return {
    version: document.info.version,
    isForTenant: isForTenant(document),
    url: new URL(document.servers![0]!.url, origin).href.replace(/\/$/, ""),
    groups: [...groups.values()].map((group) => ({ ...group, routes: group.routes.toSorted(shallowFirst) })),
  };
}

function describe(operation: OperationObject, document: OpenAPIObject): Omit<Route, "method" | "path"> {
  const parametersIn = (location: string) =>
    ((operation.parameters ?? []) as ParameterObject[])
      .filter((parameter) => parameter.in === location)
      .map(({ name, required = false, schema }) => ({ name, required, shape: shapeOf(schema!, document) }));
  const jsonOf = (message?: RequestBodyObject | ResponseObject) => {
    const schema = message?.content?.["application/json"]?.schema;
    return schema && shapeOf(schema, document);
  };
  // Only an admin has to choose a tenant.
  const usable = (fields: Field[]) =>
    fields.filter(({ name }) => name !== "tenant" || !isForTenant(document));
  const body = jsonOf(operation.requestBody as RequestBodyObject | undefined);
  const successes = (Object.entries(operation.responses!) as [string, ResponseObject][])
    .filter(([code]) => code.startsWith("2"))
    .reverse();
  return {
    id: operation.operationId!,
    summary: operation.summary!,
    description: operation.description,
    scopes: operation.security?.flatMap(({ apiKey = [] }) => apiKey.join(" and ") || []) ?? [],
    pathFields: parametersIn("path"),
    queryFields: usable(parametersIn("query")),
    headerFields: parametersIn("header"),
    body: body && { ...body, fields: usable(body.fields) },
    statuses: successes.map(([code, { description }]) => ({ code, description })),
    response: jsonOf(successes[0]?.[1]),
  };
}

/** The groups, with only the routes that contain every word of the query. */
export function search(groups: Group[], query: string): Group[] {
  const words = query.toLowerCase().split(/\s+/);
  const matches = (route: Route, group: Group) => {
    const fields = [...route.queryFields, ...(route.body?.fields ?? [])].map(({ name }) => name);
    const text = [group.title, route.id, route.method, route.path, route.summary, ...fields]
      .join(" ")
      .toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return groups
    .map((group) => ({ ...group, routes: group.routes.filter((route) => matches(route, group)) }))
    .filter(({ routes }) => routes.length > 0);
}
