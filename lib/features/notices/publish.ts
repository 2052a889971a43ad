import { RawJson } from "@/lib/contract/raw-json";
import { findNotices, isUnsentNotice, presentNotice, claimUnsentNotices } from "./notice-store";
import { draftEvent } from "@/lib/pipeline/publish/draft";
import { sql, type Store } from "@/lib/platform/database/database";
import { advisoryLockKey } from "@/lib/platform/database/schema-scope";
import type { Runtime } from "@/lib/platform/process/runtime";
import type { Settings } from "@/lib/platform/config/settings";
import { publishDrafts } from "@/lib/features/broadcasts/task";

const PAGE = 250;

/** Makes an event of each notice, for the operator's own tenant. Until that tenant exists, the notices wait. */
export async function publishNotices({ db, queues, settings }: Runtime, tenant: string, now: number) {
  const hasNews = sql`EXISTS (SELECT FROM notices WHERE ${isUnsentNotice(sql`published_at`, now)})`;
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
  await transaction.query(sql`SELECT 1 FROM pg_advisory_xact_lock(${advisoryLockKey("notices")})`);
  const taken = await transaction.query<{ id: string }>(claimUnsentNotices(sql`published_at`, now, PAGE));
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
