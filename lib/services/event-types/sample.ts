import type { Store } from "@/lib/infra/database/database";

export interface Wanted {
  version?: string | undefined;
  endpointId?: string;
}

/** What a test event carries: the example of the version that is named, or that the endpoint pins, or the newest. */
export async function sampleFor(
  { prisma }: Store,
  name: string,
  { version: named, endpointId }: Wanted = {},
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
