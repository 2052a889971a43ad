import { createdAt, publicId } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { ResponseOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { compileFilter } from "@/lib/pipeline/publish/filters/filter";
import { filterSubjectOf } from "@/lib/pipeline/publish/routing/match-routes";
import { storedEventContent } from "@/lib/features/events/stored-event";
import { sql, type Store } from "@/lib/platform/database/database";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";
import { recentEvents } from "@/lib/features/events/recent";
import { service } from "@/lib/features/common/service";
import { runWithPreviewTimeLimit } from "./preview-time-limit";

const MAX_EVENTS = 50;

const { preview } = operations.subscriptions;

export const previewSubscription = service(preview, async (input, { actor }, { db }) => {
  const tenant = await resolveTenant(db, actor, input.tenant);
  const events = await latestOfType(db, tenant.id, input.event_type);
  const data: ResponseOf<typeof preview>["data"] = [];
  const finished = runWithPreviewTimeLimit(tenant.id, () => {
    const filter = input.filter && input.filter.text !== "null" ? compileFilter(input.filter) : undefined;
    for (const event of events) {
      const passes = !filter || filter(filterSubjectOf(storedEventContent(event)));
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
      WHERE ${ofType} AND NOT erased ORDER BY id DESC LIMIT ${MAX_EVENTS}::int
    ) e WHERE bytes <= ${LIMITS.dataBytes}::int`);
  return db.prisma.event.findMany({
    where: { id: { in: rows.map(({ id }) => id) } },
    orderBy: { id: "desc" },
  });
}
