import type { Store } from "@/lib/platform/database/database";

export interface ExampleSelector {
  version?: string | undefined;
  endpointId?: string;
}

/** The data of a test event: the example of the requested version, or else the pinned version, or else the newest. */
export async function findExample(
  { prisma }: Store,
  name: string,
  { version: requested, endpointId }: ExampleSelector = {},
) {
  const pins = { where: { endpointId: { in: endpointId ? [endpointId] : [] } } };
  // A test event always goes to a tenant's receiver, so an internal type's example is never used, even for an admin.
  const eventType = await prisma.eventType.findUnique({
    where: { name, internal: false },
    include: {
      versions: { select: { version: true, schema: true, example: true, pins }, orderBy: { id: "desc" } },
    },
  });
  const versions = eventType?.versions ?? [];
  const version = requested ?? (versions.find(({ pins }) => pins.length > 0) ?? versions[0])?.version;
  const { schema, example } = versions.find((each) => each.version === version) ?? {};
  return { version, schema, example: example ?? eventType?.example ?? undefined };
}
