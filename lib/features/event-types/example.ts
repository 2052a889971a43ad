import type { Store } from "@/lib/platform/database/database";

export interface ExampleSelector {
  version?: string | undefined;
  endpointId?: string;
}

/** What a test event carries: the example of the version that is named, or that the endpoint pins, or the newest. */
export async function findExample(
  { prisma }: Store,
  name: string,
  { version: named, endpointId }: ExampleSelector = {},
) {
  const pins = { where: { endpointId: { in: endpointId ? [endpointId] : [] } } };
  // Whoever asks, a test goes to a tenant's receiver, so an internal type lends it nothing.
  const entry = await prisma.eventType.findUnique({
    where: { name, internal: false },
    include: {
      versions: { select: { version: true, schema: true, example: true, pins }, orderBy: { id: "desc" } },
    },
  });
  const versions = entry?.versions ?? [];
  const version = named ?? (versions.find(({ pins }) => pins.length > 0) ?? versions[0])?.version;
  const { schema, example } = versions.find((each) => each.version === version) ?? {};
  return { version, schema, example: example ?? entry?.example ?? undefined };
}
