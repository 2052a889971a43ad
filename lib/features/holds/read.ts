import { notFound } from "@/lib/contract/errors";
import { uuidOf } from "@/lib/contract/ids";
import { holds } from "@/lib/contract/operations/holds";
import { service } from "@/lib/features/common/service";
import { presentHold } from "./present";

export const listHolds = service(holds.list, async (_input, _caller, { db }) => {
  const data = [];
  // One at a time, so that many holds do not take every connection.
  for (const hold of await db.prisma.hold.findMany({ orderBy: { id: "desc" } }))
    data.push(await presentHold(db, hold));
  return { data };
});

export const getHold = service(holds.get, async ({ id }, _caller, { db }) => {
  const hold = await db.prisma.hold.findUnique({ where: { id: uuidOf(id) } });
  if (!hold) throw notFound("hold", id);
  return presentHold(db, hold);
});
