import { createdAt, publicId } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { ReplyOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { compileFilter } from "@/lib/engine/policy/filter";
import { subjectOf } from "@/lib/engine/policy/routing";
import { contentOf } from "@/lib/engine/stored-event";
import { sql, type Store } from "@/lib/infra/database/database";
import { resolveTenant } from "@/lib/services/access/tenant-scope";
import { recentEvents } from "@/lib/services/events/recent";
import { service } from "@/lib/services/service";
import { finishesInTime } from "./time-box";

const MOST_EVENTS = 50;

const { preview } = operations.subscriptions;

export const previewSubscription = service(preview, async (input, { actor }, { db }) => {
  const tenant = await resolveTenant(db, actor, input.tenant);
  const events = await latestOfType(db, tenant.id, input.event_type);
  const data: ReplyOf<typeof preview>["data"] = [];
  const finished = finishesInTime(tenant.id, () => {
    const filter = input.filter && input.filter.text !== "null" ? compileFilter(input.filter) : undefined;
    for (const event of events) {
      const passes = !filter || filter(subjectOf(contentOf(event)));
      data.push({
        id: publicId("evt", event.id),
        type: event.type,
        matched: passes === true,
        filter_limit_exceeded: passes === undefined,
        created_at: createdAt(event.id),
      });
    }
  });
  return { data, timed_out: !finished };
});

async function latestOfType(db: Store, tenantId: number, pattern: string) {
  const ofType = pattern.endsWith("*")
    ? sql`starts_with(type, ${pattern.slice(0, -1)})`
    : sql`type = ${pattern}`;
  const rows = await db.query<{ id: string }>(sql`
    SELECT id FROM (
      SELECT id, sum(size_bytes) OVER (ORDER BY id DESC) AS bytes FROM (${recentEvents(tenantId)}) e
      WHERE ${ofType} AND NOT erased ORDER BY id DESC LIMIT ${MOST_EVENTS}::int
    ) e WHERE bytes <= ${LIMITS.dataBytes}::int`);
  return db.prisma.event.findMany({
    where: { id: { in: rows.map(({ id }) => id) } },
    orderBy: { id: "desc" },
  });
}
