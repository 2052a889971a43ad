import type { Route } from "./api";
import type { Field, Shape } from "./schema";

type Choose = (fields: Field[]) => Field[];

const everyField: Choose = (fields) => fields;

/** The least that makes a request work with an admin key, which has to name a tenant. */
const neededFields: Choose = (fields) => fields.filter(({ name, required }) => required || name === "tenant");

function sample(shape: Shape, choose: Choose): unknown {
  const given = shape.example ?? shape.default ?? shape.values[0];
  if (given !== undefined) return given;
  if (shape.variants[0]) return sample(shape.variants[0], choose);
  switch (shape.type) {
    case "array":
      return shape.item && !shape.item.recursive ? [sample(shape.item, choose)] : [];
    case "string":
      if (shape.format === "date-time") return "2026-07-01T09:30:00Z";
      return shape.nullable && choose === everyField ? null : "string";
    case "integer":
    case "number":
      return Math.max(shape.minimum ?? 1, 1);
    case "boolean":
      return false;
    default:
      return sampleFields(shape.fields, choose);
  }
}

function sampleFields(fields: Field[], choose: Choose): Record<string, unknown> {
  return Object.fromEntries(choose(fields).map(({ name, shape }) => [name, sample(shape, choose)]));
}

function requestOf({ method, pathFields, queryFields, body }: Route) {
  const fields = body?.fields ?? [];
  // An edit requires nothing, yet an empty one would show nothing.
  const edited =
    fields.find(({ name, shape }) => name !== "tenant" && shape.example !== undefined) ?? fields[0];
  return {
    path: sampleFields(pathFields, neededFields),
    query: sampleFields(queryFields, neededFields),
    body:
      method === "PATCH" && edited
        ? { [edited.name]: sample(edited.shape, neededFields) }
        : sampleFields(fields, neededFields),
  };
}

const pretty = (value: unknown) => JSON.stringify(value, null, 2);
const isEmpty = (value: object) => Object.keys(value).length === 0;

export function curlExample(route: Route, baseUrl: string): string {
  const { path, query, body } = requestOf(route);
  const url = new URL(
    baseUrl + route.path.replace(/\{(\w+)\}/g, (_match, name: string) => String(path[name])),
  );
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  const lines = [
    `curl ${route.method === "GET" ? "" : `-X ${route.method} `}"${url.href}"`,
    '-H "Authorization: Bearer $HOOKHAUL_KEY"',
  ];
  if (!isEmpty(body)) {
    const quoted = pretty(body).replaceAll("'", "'\\''").replaceAll("\n", "\n  ");
    lines.push('-H "Content-Type: application/json"', `-d '${quoted}'`);
  }
  return lines.join(" \\\n  ");
}

export function sdkExample(route: Route): string {
  const { path, query, body } = requestOf(route);
  const request = { ...path, ...query, ...body };
  const argument = isEmpty(request) ? "" : pretty(request).replace(/^( +)"([a-z_]\w*)":/gim, "$1$2:");
  return `${route.reply ? "const reply = " : ""}await hookhaul.${route.id}(${argument});`;
}

export const replyExample = (reply: Shape) => pretty(sample(reply, everyField));
