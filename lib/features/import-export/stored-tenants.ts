import type { Store } from "@/lib/platform/database/database";
import { WITH_RELATIONS } from "@/lib/features/endpoints/store";

const BATCH_SIZE = 200;

/** A type that has turned internal is routed nowhere, and cannot be pinned again. */
const pins = { where: { pinned: { type: { internal: false } } }, orderBy: { typeName: "asc" } } as const;

export type StoredTenant = Awaited<ReturnType<typeof readBatch>>[number];
export type StoredEndpoint = StoredTenant["endpoints"][number];

/** Yields the tenants that exist, each with its endpoints, oldest endpoint first. */
export async function* storedTenants(store: Store, externalIds: string[]): AsyncGenerator<StoredTenant> {
  for (let at = 0; at < externalIds.length; at += BATCH_SIZE) {
    yield* await readBatch(store, externalIds.slice(at, at + BATCH_SIZE));
  }
}

function readBatch({ prisma }: Store, externalIds: string[]) {
  return prisma.tenant.findMany({
    where: { externalId: { in: externalIds } },
    include: {
      endpoints: { where: { deletedAt: null }, include: { ...WITH_RELATIONS, pins }, orderBy: { id: "asc" } },
    },
    orderBy: { externalId: "asc" },
  });
}
