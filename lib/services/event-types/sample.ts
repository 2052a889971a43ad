import { uuidOf } from "@/lib/contract/ids";
import type { Store } from "@/lib/infra/database/database";

/** What a test event to an endpoint carries: the example of the version that is named, or pinned, or newest. */
export async function sampleFor({ prisma }: Store, endpointId: string, name: string, named?: string) {
  // Whoever asks, a test goes to a tenant's receiver, so an internal type lends it nothing.
  const entry = await prisma.eventType.findUnique({
    where: { name, internal: false },
    include: {
      versions: {
        select: {
          version: true,
          schema: true,
          example: true,
          pins: { where: { endpointId: uuidOf(endpointId) } },
        },
        orderBy: { id: "desc" },
      },
    },
  });
  const versions = entry?.versions ?? [];
  const version = named ?? (versions.find(({ pins }) => pins.length > 0) ?? versions[0])?.version;
  const { schema, example } = versions.find((each) => each.version === version) ?? {};
  return { version, schema, data: example ?? entry?.example ?? undefined };
}
