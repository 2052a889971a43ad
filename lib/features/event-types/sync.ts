import { invalidField } from "@/lib/contract/errors";
import { compactJson } from "@/lib/contract/json-format";
import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { parseWithRawJson, type RawJson } from "@/lib/contract/raw-json";
import {
  CATALOG_RAW_JSON,
  eventCatalog,
  type CatalogType,
  type SyncedType,
} from "@/lib/contract/schemas/event-catalog";
import { validate } from "@/lib/contract/validate";
import { checkSize } from "@/lib/pipeline/publish/draft";
import { service } from "@/lib/features/common/service";
import { removeEventType } from "./delete";
import { saveEventTypes, type EventTypeChange, type VersionChange } from "./save";
import { storedJson, WITH_VERSIONS, type EventTypeRecord } from "./store";

export const syncEventTypes = service(operations.eventTypes.sync, async (input, { actor }, { db }) => {
  const { catalog, prune = false, dry_run: dryRun } = input;
  const wanted = validate(
    eventCatalog,
    parseWithRawJson(catalog.text, CATALOG_RAW_JSON),
    "catalog",
  ).event_types;
  const rows = await db.prisma.eventType.findMany({ include: WITH_VERSIONS, orderBy: { name: "asc" } });
  const current = new Map(rows.map((row) => [row.name, row]));
  const names = new Set(wanted.map(({ name }) => name));
  const unlisted = rows.filter(({ name }) => !names.has(name));
  if (prune && rows.length > 0 && unlisted.length === rows.length) {
    throw invalidField(
      "prune",
      "Pruning would delete every event type, because the file has none of the current ones. Check that the file is the right one and is complete, or sync without pruning first.",
    );
  }

  const changes = wanted.map((type, index) =>
    changeOf(type, current.get(type.name), prune, `catalog.event_types.${index}.`),
  );
  if (prune && changes[0]) {
    changes[0].onSaved = async (transaction) => {
      for (const { name } of unlisted) await removeEventType(transaction, actor, name);
    };
  }
  const saved = await saveEventTypes(db, actor, changes, { dryRun });

  const listed = saved.map(({ before, entry, outcome, warnings }, index): SyncedType => ({
    name: entry.name,
    outcome,
    saved_versions: changes[index]!.versions!.map(({ version }) => version),
    deleted_versions: versionsOf(before).filter((version) => !versionsOf(entry).includes(version)),
    warnings,
  }));
  const others = unlisted.map((row): SyncedType => ({
    name: row.name,
    outcome: prune ? "deleted" : "kept",
    saved_versions: [],
    deleted_versions: prune ? versionsOf(row) : [],
    warnings: [],
  }));
  return { data: [...listed, ...others] };
});

/** Oldest first. */
const versionsOf = (type: EventTypeRecord | null | undefined) =>
  type?.versions.map(({ version }) => version).reverse() ?? [];

/** Leaves out the versions that are unchanged, whose schemas would be compiled again. */
function changeOf(
  type: CatalogType,
  stored: EventTypeRecord | undefined,
  prune: boolean,
  field: string,
): EventTypeChange {
  const { name, description, internal, deprecated, validate } = type;
  const listed = type.versions.map(({ version }) => version);
  checkOrder(listed, versionsOf(stored), `${field}versions`);
  const example = jsonToStore(type.example, stored?.example);
  checkSize(`${field}example`, Buffer.byteLength(example ?? ""), LIMITS.exampleBytes);

  const versions = type.versions.flatMap(({ version, deprecated, ...json }, index): VersionChange[] => {
    const old = stored?.versions.find((each) => each.version === version);
    const [schema, example] = [
      jsonToStore(json.schema, old?.schema),
      jsonToStore(json.example, old?.example),
    ];
    if (old && old.schema === schema && old.example === example && old.deprecated === deprecated) return [];
    return [{ version, schema, example, deprecated, field: `${field}versions.${index}.` }];
  });
  return {
    name,
    fields: { description: description ?? "", example, internal, deprecated, validate },
    versions,
    removes: ({ version }) => prune && !listed.includes(version),
  };
}

/** A formatter or a checkout with other line endings must not count as a change. */
function jsonToStore(given: RawJson | undefined, stored: string | null | undefined): string | null {
  const text = storedJson(given);
  const compact = text && compactJson(text);
  return stored && compactJson(stored) === compact ? stored : compact;
}

/** The version that was added last is the newest, so no other order can be stored. */
function checkOrder(listed: string[], stored: string[], field: string): void {
  const expected = [...new Set([...stored, ...listed])].filter((version) => listed.includes(version));
  if (expected.every((version, index) => version === listed[index])) return;
  throw invalidField(
    field,
    `Versions are listed oldest first, and a new version goes last. Use the order ${expected.join(", ")}.`,
  );
}
