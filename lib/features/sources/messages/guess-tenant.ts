import { parsePath } from "@/lib/contract/filter-path";
import { RawJson } from "@/lib/contract/raw-json";
import { LIMITS } from "@/lib/contract/limits";
import { tenantId } from "@/lib/contract/schemas/primitives";
import type { SourceMap } from "@/lib/contract/schemas/sources/map";
import type { SourceMessage } from "@/lib/features/sources/kind";
import { applyMap } from "./apply-map";

/** The tenant of a message that is not a valid event, so that erasing the tenant also erases the message. */
export function guessTenant({ body, headers }: SourceMessage, map: SourceMap | null): string | null {
  const header = ["ce_tenant", "ce-tenant"].find((name) => name in headers);
  const mapping = map?.tenant ?? (header ? { header } : { path: "tenant" });
  const parse = () => RawJson.parse(body.toString("utf8", 0, LIMITS.sourceMessageBytes));
  let tenant: unknown;
  try {
    tenant = applyMap({ tenant: mapping }, headers, parse).tenant;
  } catch {
    if (mapping.path) tenant = valueAfterKey(body, parsePath(mapping.path)!.at(-1) as string);
  }
  return tenantId.safeParse(tenant).data ?? null;
}

/** For a body that is malformed, or too large to parse. */
function valueAfterKey(body: Buffer, key: string): string | undefined {
  const quoted = JSON.stringify(key);
  const at = body.indexOf(quoted);
  if (at < 0) return undefined;
  const after = body.toString("utf8", at, at + 1024).slice(quoted.length);
  const [, text, digits] = /^\s*:\s*(?:"([^"]*)"|(\d+))/.exec(after) ?? [];
  return text ?? digits;
}
