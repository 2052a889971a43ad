import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { invalidField, invalidFields, type FieldError } from "@/lib/contract/errors";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import type { TenantRoutes } from "@/lib/pipeline/publish/routing/load-routes";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Store } from "@/lib/platform/database/database";
import { isUnavailable } from "@/lib/platform/database/errors";
import { runInPool } from "./pool";
import type { EventToValidate, Schema, ValidationInput } from "./validation-thread";

const TIMEOUT_S = 2;
/** Otherwise slow checks would queue for hours, long after their callers have given up. */
const MAX_WAIT_NS = 10_000_000_000n;

/** An event type's schemas by version, newest first. Empty unless the type has validation on. */
type Versions = Map<string, Schema | null>;

/** `routes[i]` belongs to `drafts[i]`. */
export function needsValidation(drafts: DraftEvent[], routes: TenantRoutes[]): boolean {
  for (let index = 0; index < drafts.length; index++) {
    if (routes[index]!.validatedTypes.has(drafts[index]!.content.type)) return true;
  }
  return false;
}

export class EventValidator {
  /** Keyed by `validatedTypes`, which is a new object after each change to the event catalog. */
  private readonly cache = new WeakMap<ReadonlySet<string>, LRUCache<string, Versions>>();
  private readonly loads: Coalescer<string, Versions>;

  constructor(db: Store) {
    this.loads = new Coalescer({
      run: (types) => loadVersions(db, types),
      maxWeight: 100,
      isOutage: isUnavailable,
    });
  }

  async validate(drafts: DraftEvent[], routes: TenantRoutes[]): Promise<void> {
    const groups = new Map<string, { drafts: DraftEvent[]; catalog: ReadonlySet<string> }>();
    for (const [index, draft] of drafts.entries()) {
      const catalog = routes[index]!.validatedTypes;
      if (!catalog.has(draft.content.type)) continue;
      const key = `${draft.tenant} ${draft.content.type}`;
      if (!groups.has(key)) groups.set(key, { drafts: [], catalog });
      groups.get(key)!.drafts.push(draft);
    }
    await Promise.all([...groups.values()].map(({ drafts, catalog }) => this.validateGroup(drafts, catalog)));
  }

  /** Bypasses the cache. */
  async validateOne(draft: DraftEvent): Promise<void> {
    await validateAgainst(await this.loads.submit(draft.content.type), [draft]);
  }

  private async validateGroup(drafts: DraftEvent[], catalog: ReadonlySet<string>): Promise<void> {
    const { type } = drafts[0]!.content;
    if (!this.cache.has(catalog)) this.cache.set(catalog, new LRUCache({ max: 1000 }));
    const cache = this.cache.get(catalog)!;
    const versions = cache.get(type) ?? (await this.loads.submit(type));
    cache.set(type, versions);
    try {
      await validateAgainst(versions, drafts);
    } catch (error) {
      // The insert detects a stale cache, but a rejected event never reaches the insert.
      const current = await this.loads.submit(type);
      if (fingerprintOf(current) === fingerprintOf(versions)) throw error;
      cache.set(type, current);
      await validateAgainst(current, drafts);
    }
  }
}

const fingerprintOf = (versions: Versions) =>
  JSON.stringify([...versions].map(([version, schema]) => [version, schema?.hash]));

async function loadVersions({ prisma }: Store, types: string[]): Promise<Versions[]> {
  const rows = await prisma.eventTypeVersion.findMany({
    where: { typeName: { in: types }, type: { validate: true } },
    select: { typeName: true, version: true, schema: true },
    orderBy: { id: "desc" },
  });
  const byType = new Map(types.map((type): [string, Versions] => [type, new Map()]));
  for (const { typeName, version, schema: text } of rows) {
    byType.get(typeName)!.set(version, text === null ? null : { text, hash: hash("sha256", text, "base64") });
  }
  return types.map((type) => byType.get(type)!);
}

/** The drafts share a tenant and an event type. */
async function validateAgainst(versions: Versions, drafts: DraftEvent[]): Promise<void> {
  const events = versions.size === 0 ? [] : drafts.flatMap((draft) => withSchemas(versions, draft));
  if (events.length === 0) return;
  const { tenant, content } = drafts[0]!;
  const errors = await runInPool<FieldError[]>({
    entry: "validation-thread",
    tenant,
    eventType: content.type,
    input: { events, timeoutMs: TIMEOUT_S * 1000 } satisfies ValidationInput,
    bytes: events.reduce((sum, { data }) => sum + data.length, 0),
    deadline: process.hrtime.bigint() + MAX_WAIT_NS,
  });
  if (!errors) {
    throw invalidField(
      events[0]!.field,
      `Validating the data against ${content.type} took over ${TIMEOUT_S} s. Ask an admin to simplify the schema, or to turn validation off.`,
    );
  }
  if (errors.length > 0) throw invalidFields(errors);
}

function withSchemas(
  versions: Versions,
  { content: { type, version, data }, field }: DraftEvent,
): EventToValidate | [] {
  if (version && !versions.has(version)) {
    const known = [...versions.keys()].map((name) => JSON.stringify(name)).join(", ");
    throw invalidField(`${field}version`, `${type} has no such version. Use one of ${known}.`);
  }
  // An event without a version may match any, so that adding a version rejects nothing that was accepted before.
  const schemas = (version ? [versions.get(version)] : [...versions.values()]).filter((each) => each != null);
  return schemas.length > 0 ? { field: `${field}data`, data: data.text, schemas } : [];
}
