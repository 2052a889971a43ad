import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { HookhaulError, invalidField, invalidFields } from "@/lib/contract/errors";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import type { TenantRoutes } from "@/lib/pipeline/publish/routing/load-routes";
import { Coalescer } from "@/lib/platform/async/coalescer";
import type { Store } from "@/lib/platform/database/database";
import { isUnavailable } from "@/lib/platform/database/errors";
import { VALIDATION_TIMEOUT_S, runValidation } from "./run-validation";
import type { ValidationInput, Schema } from "./tasks";

/** A type's schemas by version, newest first. Empty unless the type is validated. */
type Versions = Map<string, Schema | null>;

/** The routes are those of the draft at the same index. */
export function needsValidation(drafts: DraftEvent[], routes: TenantRoutes[]): boolean {
  for (let index = 0; index < drafts.length; index++) {
    if (routes[index]!.validatedTypes.has(drafts[index]!.content.type)) return true;
  }
  return false;
}

/** Holds events of validated types against their schemas. */
export class EventValidator {
  /** By the set of validated types, which stands for one state of the catalogue. */
  private readonly cache = new WeakMap<ReadonlySet<string>, LRUCache<string, Versions>>();
  private readonly loads: Coalescer<string, Versions>;

  constructor(db: Store) {
    this.loads = new Coalescer({ run: (types) => load(db, types), maxWeight: 100, isOutage: isUnavailable });
  }

  async validate(drafts: DraftEvent[], routes: TenantRoutes[]): Promise<void> {
    const groups = new Map<string, { drafts: DraftEvent[]; catalogue: ReadonlySet<string> }>();
    for (const [index, draft] of drafts.entries()) {
      const catalogue = routes[index]!.validatedTypes;
      if (!catalogue.has(draft.content.type)) continue;
      if (!groups.has(ownerOf(draft))) groups.set(ownerOf(draft), { drafts: [], catalogue });
      groups.get(ownerOf(draft))!.drafts.push(draft);
    }
    await Promise.all(
      [...groups.values()].map(({ drafts, catalogue }) => this.checkAlike(drafts, catalogue)),
    );
  }

  /** By the catalogue as it is now. */
  async validateOne(draft: DraftEvent): Promise<void> {
    await checkAgainst(await this.loads.submit(draft.content.type), [draft]);
  }

  private async checkAlike(drafts: DraftEvent[], catalogue: ReadonlySet<string>): Promise<void> {
    const { type } = drafts[0]!.content;
    if (!this.cache.has(catalogue)) this.cache.set(catalogue, new LRUCache({ max: 1000 }));
    const cache = this.cache.get(catalogue)!;
    const versions = cache.get(type) ?? (await this.loads.submit(type));
    cache.set(type, versions);
    try {
      await checkAgainst(versions, drafts);
    } catch (refusal) {
      // Storing an event shows whether its routes were out of date, but a refused one does not get that far.
      const current = await this.loads.submit(type);
      if (fingerprintOf(current) === fingerprintOf(versions)) throw refusal;
      cache.set(type, current);
      await checkAgainst(current, drafts);
    }
  }
}

const ownerOf = ({ tenant, content }: DraftEvent) => `${tenant} ${content.type}`;

const fingerprintOf = (versions: Versions) =>
  JSON.stringify([...versions].map(([version, schema]) => [version, schema?.hash]));

async function load({ prisma }: Store, types: string[]): Promise<Versions[]> {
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

/** The drafts share a tenant and a type. */
async function checkAgainst(versions: Versions, drafts: DraftEvent[]): Promise<void> {
  const input = versions.size === 0 ? [] : drafts.flatMap((draft) => checkOf(versions, draft));
  if (input.length === 0) return;
  const size = input.reduce((sum, { data }) => sum + data.length, 0);
  const outcome = await runValidation({ owner: ownerOf(drafts[0]!), task: "check", input, size });

  if (outcome.is === "done" && outcome.result.length > 0) throw invalidFields(outcome.result);
  if (outcome.is === "refused") throw invalidFields(outcome.errors);
  const { type } = drafts[0]!.content;
  const remedy = "Have an admin simplify the schema, or turn its validation off.";
  if (outcome.is === "too_costly") {
    throw invalidField(
      input[0]!.field,
      `Checking it against ${type} took over ${VALIDATION_TIMEOUT_S} s. ${remedy}`,
    );
  }
  if (outcome.is === "turned_away") {
    const { retryAfterS } = outcome;
    const detail = `Checking this tenant's ${type} events has taken too much time. Try again in ${retryAfterS} s. ${remedy}`;
    throw new HookhaulError("rate_limited", detail, { retryAfterS });
  }
}

function checkOf(
  versions: Versions,
  { content: { type, version, data }, field }: DraftEvent,
): ValidationInput | [] {
  if (version && !versions.has(version)) {
    const known = [...versions.keys()].map((name) => JSON.stringify(name)).join(", ");
    throw invalidField(`${field}version`, `${type} has no such version. Use one of ${known}.`);
  }
  // One that names no version may fit any, so that adding a version refuses nothing that was accepted before.
  const schemas = (version ? [versions.get(version)] : [...versions.values()]).filter((each) => each != null);
  return schemas.length > 0 ? { field: `${field}data`, data: data.text, schemas } : [];
}
