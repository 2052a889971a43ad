export interface OrderedPageQuery {
  limit: number;
  cursor?: string | undefined;
  order: "ascending" | "descending";
}

/** Prisma's arguments for the page after `last`. The extra row shows whether another page follows. */
export function orderedPageArgs<Key>({ order, limit }: OrderedPageQuery, last: Key | undefined) {
  const rising = order === "ascending";
  return {
    beyond: rising ? { gt: last } : { lt: last },
    direction: rising ? ("asc" as const) : ("desc" as const),
    take: limit + 1,
  };
}
