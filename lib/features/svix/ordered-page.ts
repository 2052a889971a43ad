import type { PageQuery } from "@/lib/features/common/paging";

export interface OrderedPageQuery extends PageQuery {
  order: "ascending" | "descending";
}

/** Prisma's arguments for the page after `last`. The extra row shows whether another page follows. */
export function orderedPageArgs<Key>({ order, limit }: OrderedPageQuery, last: Key | undefined) {
  const ascending = order === "ascending";
  return {
    beyond: ascending ? { gt: last } : { lt: last },
    direction: ascending ? ("asc" as const) : ("desc" as const),
    take: limit + 1,
  };
}
