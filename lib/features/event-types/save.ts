import { HookhaulError, invalidField, invalidFields } from "@/lib/contract/errors";
import { newUuid } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { ImportedType, SchemaWarning } from "@/lib/contract/schemas/event-type";
import { checkSize } from "@/lib/pipeline/publish/draft";
import { auditedValues } from "./audited-values";
import { runSchemaTask } from "./run-schema-task";
import type { Database, Store } from "@/lib/platform/database/database";
import type { EventType, EventTypeVersion, Prisma } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { audit } from "@/lib/features/audit/write";
import { changesBetween } from "@/lib/features/common/merge-patch";
import { lockEventType, invalidateAllRoutes, WITH_VERSIONS, type EventTypeRecord } from "./store";

type Fields = Pick<EventType, "description" | "example" | "internal" | "deprecated" | "validate">;

export interface VersionChange extends Pick<EventTypeVersion, "version" | "schema"> {
  example?: string | null | undefined;
  deprecated?: boolean | undefined;
  /** Set by `saveEventTypes` after inspecting the schema. */
  unenforceableReason?: string | undefined;
  /** The prefix of field names in errors. */
  field: string;
}

/** Omitted fields keep their values. */
export interface EventTypeChange {
  name: string;
  fields?: Partial<Fields & { svix: Prisma.JsonObject }>;
  /** Oldest first. */
  versions?: VersionChange[];
  /** Chooses the versions to remove. */
  removes?(version: EventTypeVersion): boolean;
  /** Receives the current event type, and throws to reject the change. */
  guard?(before: EventTypeRecord | null): void;
  /** Runs in the transaction, so that an idempotency record commits with the change. */
  onSaved?(transaction: Store, eventType: EventTypeRecord): Promise<unknown>;
}

interface Saved extends Pick<ImportedType, "outcome" | "warnings"> {
  before: EventTypeRecord | null;
  entry: EventTypeRecord;
}

/** Makes all of the changes or none. */
export async function saveEventTypes(
  db: Database,
  actor: Actor,
  changes: EventTypeChange[],
  { dryRun = false }: { dryRun?: boolean | null | undefined } = {},
): Promise<Saved[]> {
  const current = await db.prisma.eventType.findMany({
    where: { name: { in: changes.map(({ name }) => name) } },
    include: WITH_VERSIONS,
  });
  const previews: Saved[] = [];
  const inspected: EventTypeChange[] = [];
  // Schemas are inspected before the transaction, which may not stay idle for that long.
  for (const change of changes) {
    const before = current.find(({ name }) => name === change.name) ?? null;
    // Rejects an invalid change before the cost of compiling its schemas.
    plan(before, change);
    const { versions, warnings } = await inspectVersions(before, change);
    inspected.push({ ...change, versions });
    previews.push({ ...plan(before, inspected.at(-1)!), warnings });
  }
  if (dryRun) return previews;

  return db.transaction(async (transaction) => {
    const saved: Saved[] = [];
    for (const [index, change] of inspected.entries()) {
      const planned = plan(await lockEventType(transaction, change.name), change);
      if (planned.outcome !== "unchanged") await write(transaction, actor, planned);
      await change.onSaved?.(transaction, planned.entry);
      saved.push({ ...planned, warnings: previews[index]!.warnings });
    }
    return saved;
  });
}

function plan(before: EventTypeRecord | null, change: EventTypeChange): Omit<Saved, "warnings"> {
  const { name, fields = {}, removes } = change;
  change.guard?.(before);
  checkSize("example", Buffer.byteLength(fields.example ?? ""), LIMITS.exampleBytes);
  const now = new Date();
  const base = before ?? { name, ...DEFAULTS, createdAt: now, updatedAt: now };
  let versions = base.versions.filter((each) => !removes?.(each));
  for (const wanted of change.versions ?? []) {
    const { version, schema, unenforceableReason = null } = wanted;
    const old = versions.find((each) => each.version === version);
    const { example = old?.example ?? null, deprecated = old?.deprecated ?? false } = wanted;
    const next = {
      id: old?.id ?? newUuid(),
      typeName: name,
      version,
      schema,
      example,
      deprecated,
      unenforceableReason,
    };
    versions = old ? versions.map((each) => (each === old ? next : each)) : [next, ...versions];
  }
  if (versions.length > LIMITS.versionsPerType) {
    const message = `An event type can have ${LIMITS.versionsPerType} versions, and ${name} would have more. Delete an old version.`;
    throw invalidField("version", message, "limit_reached");
  }
  const given = Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  const entry: EventTypeRecord = { ...base, ...given, versions };
  if (entry.validate) checkEnforceable(entry, change);
  if (!before) return { before, entry, outcome: "created" };
  if (Object.keys(changesBetween(before, entry)).length === 0) return { before, entry, outcome: "unchanged" };
  return { before, entry: { ...entry, updatedAt: now }, outcome: "updated" };
}

function checkEnforceable({ name, versions }: EventTypeRecord, change: EventTypeChange): void {
  const found = versions.find(({ unenforceableReason }) => unenforceableReason !== null);
  if (!found) return;
  const given = change.versions?.find(({ version }) => version === found.version);
  throw invalidField(
    given ? `${given.field}schema` : "validate",
    `The schema of version ${found.version} cannot be enforced, so ${name} cannot have that schema while validate is on. ${found.unenforceableReason}`,
  );
}

const DEFAULTS: Omit<EventTypeRecord, "name" | "createdAt" | "updatedAt"> = {
  description: "",
  example: null,
  internal: false,
  deprecated: false,
  validate: false,
  svix: null,
  versions: [],
};

async function inspectVersions(before: EventTypeRecord | null, change: EventTypeChange) {
  const versions: VersionChange[] = [];
  const warnings: SchemaWarning[] = [];
  for (const version of change.versions ?? []) {
    const found = await inspectVersion(before, version);
    const unenforceableReason = found.find(({ kind }) => kind === "not_enforceable")?.message;
    versions.push({ ...version, unenforceableReason });
    warnings.push(...found);
  }
  return { versions, warnings };
}

async function inspectVersion(
  before: EventTypeRecord | null,
  { version, schema, example = null, field }: VersionChange,
) {
  checkSize(`${field}schema`, Buffer.byteLength(schema ?? ""), LIMITS.schemaBytes);
  checkSize(`${field}example`, Buffer.byteLength(example ?? ""), LIMITS.exampleBytes);
  if (schema === null) return [];
  const withSchemas = before?.versions.filter((each) => each.schema !== null) ?? [];
  const old = withSchemas.find((each) => each.version === version) ?? withSchemas[0];
  const earlier =
    old && old.schema !== schema
      ? { version: old.version, schema: old.schema!, replaced: old.version === version }
      : undefined;
  try {
    return await runSchemaTask(
      "inspectSchema",
      { schema, example, earlier },
      { field: "schema", bytes: schema.length },
    );
  } catch (error) {
    if (!(error instanceof HookhaulError && error.errors)) throw error;
    throw invalidFields(error.errors.map((each) => ({ ...each, field: field + each.field })));
  }
}

async function write(transaction: Store, actor: Actor, { before, entry }: Omit<Saved, "warnings">) {
  const { eventType, eventTypeVersion } = transaction.prisma;
  const { versions, svix, ...plain } = entry;
  const { name, description, internal, deprecated, validate } = entry;
  const data = { ...plain, svix: svix ?? undefined };
  await eventType.upsert({ where: { name }, create: data, update: data });

  const removed = (before?.versions ?? []).filter(({ id }) => !versions.some((each) => each.id === id));
  if (removed.length > 0)
    await eventTypeVersion.deleteMany({ where: { id: { in: removed.map(({ id }) => id) } } });
  const written = versions.filter((row) => !before?.versions.includes(row));
  for (const row of written)
    await eventTypeVersion.upsert({ where: { id: row.id }, create: row, update: row });

  const routingChanged = internal !== (before?.internal ?? false) || validate !== (before?.validate ?? false);
  if (routingChanged || removed.length > 0 || (validate && written.length > 0))
    await invalidateAllRoutes(transaction);
  await audit(transaction, actor, {
    action: before ? "event_type.updated" : "event_type.created",
    targetId: name,
    detail: {
      description,
      internal,
      deprecated,
      validate,
      saved_versions: written.map(({ version }) => version),
      removed_versions: removed.map(({ version }) => version),
    },
    before: before && auditedValues(before),
    after: auditedValues(entry),
  });
}
