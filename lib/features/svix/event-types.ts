import { EVENT_TYPE } from "@/lib/contract/schemas/primitives";
import type { Store } from "@/lib/platform/database/database";
import { Prisma } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { eventTypesVisibleTo, WITH_VERSIONS, type EventTypeRecord } from "@/lib/features/event-types/store";
import { decodeCursor, pageOf } from "@/lib/features/common/paging";
import { orderedPageArgs, type OrderedPageQuery } from "./ordered-page";

/** What `event_types.svix` holds. */
export type SvixEventTypeFields = { archived: boolean; groupName: string | null };

export const svixEventTypeFields = (entry: Pick<EventTypeRecord, "svix"> | null): SvixEventTypeFields =>
  (entry?.svix as SvixEventTypeFields | null | undefined) ?? { archived: false, groupName: null };

const NOT_ARCHIVED = {
  OR: [{ svix: { equals: Prisma.DbNull } }, { svix: { path: ["archived"], equals: false } }],
} satisfies Prisma.EventTypeWhereInput;

interface Query extends OrderedPageQuery {
  withArchived: boolean;
  withVersions: boolean;
}

export async function listSvixEventTypes({ prisma }: Store, actor: Actor, query: Query) {
  const { beyond, direction, take } = orderedPageArgs(query, decodeCursor(query.cursor, EVENT_TYPE));
  const found = await prisma.eventType.findMany({
    where: { name: beyond, ...eventTypesVisibleTo(actor), ...(!query.withArchived && NOT_ARCHIVED) },
    include: { versions: { ...WITH_VERSIONS.versions, ...(!query.withVersions && { take: 0 }) } },
    orderBy: { name: direction },
    take,
  });
  return pageOf(
    found.map((entry) => ({ ...entry, id: entry.name })),
    query,
  );
}

export const readAllSvixEventTypeFields = async ({ prisma }: Store) =>
  new Map(
    (await prisma.eventType.findMany({ select: { name: true, svix: true } })).map((entry) => [
      entry.name,
      svixEventTypeFields(entry),
    ]),
  );
