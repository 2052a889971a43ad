import type { Store } from "@/lib/platform/database/database";
import { WITH_RELATIONS } from "@/lib/features/endpoints/store";

const TENANTS_AT_ONCE = 200;

/** A type that has turned internal is routed nowhere, and cannot be pinned again. */
const pins = { where: { pinned: { type: { internal: false } } }, orderBy: { typeName: "asc" } } as const;

export type StoredTenant = Awaited<ReturnType<typeof readSome>>[number];
export type StoredEndpoint = StoredTenant["endpoints"][number];

/** Those of the tenants that exist, each with its endpoints, oldest first. */
export async function* storedTenants(store: Store, externalIds: string[]): AsyncGenerator<StoredTenant> {
  for (let at = 0; at < externalIds.length; at += TENANTS_AT_ONCE) {
    yield* await readSome(store, externalIds.slice(at, at + TENANTS_AT_ONCE));
  }
}

function readSome({ prisma }: Store, externalIds: string[]) {
  return prisma.tenant.findMany({
    where: { externalId: { in: externalIds } },
    include: {
      endpoints: { where: { deletedAt: null }, include: { ...WITH_RELATIONS, pins }, orderBy: { id: "asc" } },
    },
    orderBy: { externalId: "asc" },
  });
}
