import type { Route } from "./api";
import { EXAMPLE_FIELDS } from "./example-fields";
import { sampleFields, sampleOf } from "./sample";
import type { Shape } from "./schema";

function requestOf({ id, method, pathFields, queryFields, body }: Route) {
  const fields = body?.fields ?? [];
  // A PATCH has no required fields, but an empty example would be useless.
  const edited =
    fields.find(({ name, shape }) => name !== "tenant" && shape.example !== undefined) ?? fields[0];
  return {
    path: sampleFields(pathFields, "request"),
    query: sampleFields(queryFields, "request"),
    body:
      method === "PATCH" && edited
        ? sampleFields([{ ...edited, required: true }], "request")
        : { ...sampleFields(fields, "request"), ...EXAMPLE_FIELDS[id] },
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
  return `${route.response ? "const response = " : ""}await hookhaul.${route.id}(${argument});`;
}

export const responseExample = (response: Shape) => pretty(sampleOf(response, "response"));
