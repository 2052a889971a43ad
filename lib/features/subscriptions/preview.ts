import { notFound } from "@/lib/contract/errors";
import { createdAt, publicId, uuidOf } from "@/lib/contract/ids";
import { LIMITS } from "@/lib/contract/limits";
import type { InputOf, ResponseOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { matchesType } from "@/lib/contract/type-pattern";
import { compileFilter, compileStoredFilter } from "@/lib/pipeline/publish/filters/filter";
import { filterSubjectOf, isPinnedToOtherVersion } from "@/lib/pipeline/publish/routing/match-routes";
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
  const { subscriptions, pins } = await restOfEndpoint(db, tenant.id, input);
  const events = await latestOfType(db, tenant.id, input.event_type);
  const data: ResponseOf<typeof preview>["data"] = [];
  const finished = runWithPreviewTimeLimit(tenant.id, () => {
    const filter = input.filter && input.filter.text !== "null" ? compileFilter(input.filter) : undefined;
    const others = subscriptions
      .filter(({ eventType }) => events.some(({ type }) => matchesType(eventType, type)))
      .map((row) => ({ eventType: row.eventType, filter: compileStoredFilter(row.filter) }));
    for (const event of events) {
      const subject = filterSubjectOf(storedEventContent(event));
      const passes = !filter || filter(subject);
      const isSubscribed =
        passes ||
        others.some(
          (other) => matchesType(other.eventType, event.type) && (!other.filter || other.filter(subject)),
        );
      const isPinnedOut = isPinnedToOtherVersion(pins, event);
      data.push({
        id: publicId("evt", event.id),
        type: event.type,
        matched: passes === true,
        sent: isSubscribed && !isPinnedOut,
        filter_limit_exceeded: passes === undefined && !isSubscribed && !isPinnedOut,
        created_at: createdAt(event.id),
      });
    }
  });
  return { data, timed_out: !finished };
});

/** What else decides which events the endpoint receives. */
async function restOfEndpoint(
  { prisma }: Store,
  tenantId: number,
  { endpoint_id, replaces }: InputOf<typeof preview>,
) {
  if (!endpoint_id) return { subscriptions: [], pins: undefined };
  const endpointId = uuidOf(endpoint_id);
  const endpoint = await prisma.endpoint.findUnique({
    where: { id: endpointId, tenantId, deletedAt: null },
    select: { subscriptions: true },
  });
  if (!endpoint) throw notFound("endpoint", endpoint_id);
  const pins = await prisma.versionPin.findMany({ where: { endpointId } });
  return {
    subscriptions: endpoint.subscriptions.filter(({ id }) => publicId("sub", id) !== replaces),
    pins: new Map(pins.map(({ typeName, version }) => [typeName, version])),
  };
}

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
