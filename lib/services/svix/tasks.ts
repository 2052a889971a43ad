import type { ReplaySource } from "@/lib/contract/schemas/task";
import type { Store } from "@/lib/infra/database/database";
import type { Task } from "@/lib/infra/database/generated/client";
import type { Actor } from "@/lib/services/access/actor";
import { cursorId, pageOf } from "@/lib/services/paging";
import { presentReplay, replaysOf, WITH_TENANT } from "@/lib/services/replays/present";
import { inOrder, type OrderedPage } from "./ordered-page";

interface Query extends OrderedPage {
  status?: Task["status"] | undefined;
  /** What the replay's `include` is, or is none of. */
  include?: { is: ReplaySource[] } | { isNot: ReplaySource[][] } | undefined;
}

const including = (sources: ReplaySource[]) => ({ params: { path: ["include"], equals: sources } });

export async function listTasks({ prisma }: Store, actor: Actor, query: Query) {
  const { status, include } = query;
  const { beyond, direction, take } = inOrder(query, cursorId(query.cursor));
  const ofKind = include && ("is" in include ? including(include.is) : { NOT: include.isNot.map(including) });
  const found = await prisma.task.findMany({
    where: { id: beyond, status, ...replaysOf(actor.tenant?.id), ...ofKind },
    include: WITH_TENANT,
    orderBy: { id: direction },
    take,
  });
  const { rows, next_cursor } = pageOf(found, query);
  return { rows: rows.map(presentReplay), next_cursor };
}
