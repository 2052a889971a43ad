import { notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/services/service";
import { findEntry, presentVersion, storedJson, type Entry } from "./record";
import { saveEntries } from "./save";

const versionIn = (entry: Entry | null, name: string) =>
  entry?.versions.find(({ version }) => version === name);

export const putVersion = service(operations.eventTypes.putVersion, async (input, { actor }, { db }) => {
  const { name, version, deprecated, dry_run: dryRun = false } = input;
  const json = { schema: storedJson(input.schema), example: storedJson(input.example) };
  const change = { name, versions: [{ version, deprecated, ...json, field: "" }] };
  const { before, entry, warnings } = (await saveEntries(db, actor, [change], { dryRun }))[0]!;
  const createdNothing = dryRun || versionIn(before, version) !== undefined;
  return { ...presentVersion(versionIn(entry, version)!), warnings, createdNothing };
});

export const listVersions = service(operations.eventTypes.versions, async ({ name }, { actor }, { db }) => ({
  data: (await findEntry(db, actor, name)).versions.map(presentVersion),
}));

export const deleteVersion = service(
  operations.eventTypes.deleteVersion,
  async ({ name, version }, { actor }, { db }) => {
    const guard = (before: Entry | null) => {
      if (!versionIn(before, version)) throw notFound(`version of ${name} named`, version);
    };
    await saveEntries(db, actor, [{ name, guard, removes: (each) => each.version === version }]);
  },
);
