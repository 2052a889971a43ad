import { EVENT_TYPE } from "@/lib/contract/schemas/primitives";
import type { Store } from "@/lib/infra/database/database";
import { Prisma } from "@/lib/infra/database/generated/client";
import type { Actor } from "@/lib/services/access/actor";
import { shownTo, WITH_VERSIONS, type Entry } from "@/lib/services/event-types/record";
import { cursorId, pageOf } from "@/lib/services/paging";
import { inOrder, type OrderedPage } from "./ordered-page";

/** What `event_types.svix` holds. */
export type Extras = { archived: boolean; groupName: string | null };

export const extrasOf = (entry: Pick<Entry, "svix"> | null): Extras =>
  (entry?.svix as Extras | null | undefined) ?? { archived: false, groupName: null };

const NOT_ARCHIVED = {
  OR: [{ svix: { equals: Prisma.DbNull } }, { svix: { path: ["archived"], equals: false } }],
} satisfies Prisma.EventTypeWhereInput;

interface Query extends OrderedPage {
  withArchived: boolean;
  withVersions: boolean;
}

export async function listEntries({ prisma }: Store, actor: Actor, query: Query) {
  const { beyond, direction, take } = inOrder(query, cursorId(query.cursor, EVENT_TYPE));
  const found = await prisma.eventType.findMany({
    where: { name: beyond, ...shownTo(actor), ...(!query.withArchived && NOT_ARCHIVED) },
    include: { versions: { ...WITH_VERSIONS.versions, ...(!query.withVersions && { take: 0 }) } },
    orderBy: { name: direction },
    take,
  });
  return pageOf(
    found.map((entry) => ({ ...entry, id: entry.name })),
    query,
  );
}

export const allExtras = async ({ prisma }: Store) =>
  new Map(
    (await prisma.eventType.findMany({ select: { name: true, svix: true } })).map((entry) => [
      entry.name,
      extrasOf(entry),
    ]),
  );
