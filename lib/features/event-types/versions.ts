import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { findEventType, presentVersion, storedJson, type EventTypeRecord } from "./store";
import { saveEventTypes } from "./save";

const versionIn = (eventType: EventTypeRecord | null, name: string) =>
  eventType?.versions.find(({ version }) => version === name);

export const putVersion = service(operations.eventTypes.putVersion, async (input, { actor }, { db }) => {
  const { name, version, deprecated, dry_run: dryRun = false } = input;
  const json = { schema: storedJson(input.schema), example: storedJson(input.example) };
  const change = { name, versions: [{ version, deprecated, ...json, field: "" }] };
  const { before, entry, warnings } = (await saveEventTypes(db, actor, [change], { dryRun }))[0]!;
  const createdNothing = dryRun || versionIn(before, version) !== undefined;
  return { ...presentVersion(versionIn(entry, version)!), warnings, createdNothing };
});

export const listVersions = service(operations.eventTypes.versions, async ({ name }, { actor }, { db }) => ({
  data: (await findEventType(db, actor, name)).versions.map(presentVersion),
}));

export const deleteVersion = service(
  operations.eventTypes.deleteVersion,
  async ({ name, version }, { actor }, { db }) => {
    const guard = (before: EventTypeRecord | null) => {
      if (!versionIn(before, version)) throw notFound(`version of ${name} named`, version);
    };
    await saveEventTypes(db, actor, [{ name, guard, removes: (each) => each.version === version }]);
  },
);
