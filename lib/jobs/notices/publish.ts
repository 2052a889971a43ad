import { RawJson } from "@/lib/contract/raw-json";
import { findNotices, isNews, presentNotice, takeNews } from "@/lib/engine/notices/store";
import { draftEvent } from "@/lib/engine/publish/draft";
import { sql, type Store } from "@/lib/infra/database/database";
import { lockKey } from "@/lib/infra/database/schema-scope";
import type { Runtime } from "@/lib/infra/runtime";
import type { Settings } from "@/lib/infra/settings";
import { publishDrafts } from "@/lib/jobs/broadcast";

const PAGE = 250;

/** Makes an event of each notice, for the operator's own tenant. Until that tenant exists, the notices wait. */
export async function publishNotices({ db, queues, settings }: Runtime, tenant: string, now: number) {
  const hasNews = sql`EXISTS (SELECT FROM notices WHERE ${isNews(sql`published_at`, now)})`;
  for (;;) {
    const [found] = await db.query<{ id: number }>(
      sql`SELECT id FROM tenants WHERE external_id = ${tenant} AND ${hasNews}`,
    );
    if (!found) return;
    const { lanes, taken } = await db.transaction((transaction) =>
      publishPage(transaction, settings, { tenant, tenantId: found.id }, now),
    );
    queues.wakeLanes(lanes);
    if (taken < PAGE) return;
  }
}

async function publishPage(
  transaction: Store,
  settings: Settings,
  operator: { tenant: string; tenantId: number },
  now: number,
) {
  // One worker at a time, so that an endpoint's notices keep their order.
  await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock(${lockKey("notices")})`);
  const taken = await transaction.query<{ id: string }>(takeNews(sql`published_at`, now, PAGE));
  // The operator's own notices are left out: a failure to deliver one would cause the next.
  const others = sql`n.id = ANY(${taken.map(({ id }) => id)}::uuid[]) AND t.id <> ${operator.tenantId}::int`;
  const notices = (await findNotices(transaction, others, PAGE)).reverse().map(presentNotice);
  const drafts = notices.map((notice) =>
    draftEvent(
      {
        type: `hookhaul.${notice.kind}`,
        data: new RawJson(JSON.stringify(notice)),
        timestamp: notice.created_at,
        ordering_key: notice.endpoint_id,
      },
      { ...operator, field: "" },
    ),
  );
  const { lanes } = await publishDrafts(transaction, settings, drafts);
  return { lanes, taken: taken.length };
}
