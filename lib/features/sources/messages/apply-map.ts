import { invalidField } from "@/lib/contract/errors";
import { parsePath } from "@/lib/contract/filter-path";
import { RawJson } from "@/lib/contract/raw-json";
import type { SourceMap } from "@/lib/contract/schemas/sources/map";

type Mapping = NonNullable<SourceMap["tenant"]>;

const REQUIRED_FIELDS = ["tenant", "type", "data"];

/** `body` is called only if a path needs it, because a CloudEvent in binary mode may hold plain text. */
export function applyMap(map: SourceMap, headers: Record<string, string>, body: () => RawJson) {
  const fields: Record<string, string | RawJson> = {};
  for (const [field, mapping] of Object.entries(map)) {
    const value = valueOf(mapping, headers, body);
    if (value && field === "data") fields.data = value;
    else if (value && value.text !== "null") fields[field] = textOf(field, value);
    else if (REQUIRED_FIELDS.includes(field)) {
      const place = mapping.path ? `value at ${mapping.path}` : `header ${mapping.header}`;
      throw invalidField(field, `The message has no ${place}. Check the source's map.`);
    }
  }
  return fields;
}

function valueOf({ path, header, value }: Mapping, headers: Record<string, string>, body: () => RawJson) {
  if (path !== undefined) {
    const steps = parsePath(path) as string[];
    return steps.reduce<RawJson | undefined>((parent, step) => parent?.children.get(step), body());
  }
  const name = header?.toLowerCase();
  const text = name !== undefined && Object.hasOwn(headers, name) ? headers[name] : value;
  return text === undefined ? undefined : new RawJson(JSON.stringify(text));
}

/** A number keeps its digits, since an id may be too large for a double. */
function textOf(field: string, { kind, text }: RawJson): string {
  if (kind === "string") return JSON.parse(text) as string;
  if (kind === "number") return text;
  throw invalidField(field, "The mapped value must be a string or a number. Check the source's map.");
}
