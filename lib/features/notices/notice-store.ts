import { DAY_MS } from "@/lib/contract/durations";
import { createdAt, firstUuidAt, newUuid, publicId } from "@/lib/contract/ids";
import type { Notice, NoticeKind } from "@/lib/contract/schemas/notice";
import { sql, type Sql, type Statement, type Store } from "@/lib/platform/database/database";
import { noticeMessage } from "./notice-text";

/** So that turning mail on does not send all of history. */
const NEWS_FOR_MS = 3 * DAY_MS;

export interface NewNotice {
  tenantId: number;
  endpointId: string | null;
  kind: NoticeKind;
  detail: Notice["detail"];
}

/** Call it in the transaction that notes the notices as given, so that each is given once. */
export async function insertNotices({ prisma }: Store, notices: NewNotice[]): Promise<void> {
  if (notices.length === 0) return;
  await prisma.notice.createMany({ data: notices.map((notice) => ({ id: newUuid(), ...notice })) });
}

export interface NoticeRow extends Omit<NewNotice, "tenantId"> {
  id: string;
  tenant: string;
  url: string | null;
  description: string | null;
}

/** The notices `n` of living tenants `t`, newest first. */
export function findNotices(db: Sql, where: Statement, limit: number): Promise<NoticeRow[]> {
  return db.query<NoticeRow>(sql`
    SELECT n.id, n.kind, n.detail, n.endpoint_id AS "endpointId", t.external_id AS tenant, e.url, e.description
    FROM notices n JOIN tenants t ON t.id = n.tenant_id LEFT JOIN endpoints e ON e.id = n.endpoint_id
    WHERE t.external_id IS NOT NULL AND ${where} ORDER BY n.id DESC LIMIT ${limit}::int`);
}

export function presentNotice({ id, tenant, kind, endpointId, url, detail }: NoticeRow): Notice {
  return {
    id: publicId("ntc", id),
    tenant,
    kind,
    endpoint_id: endpointId && publicId("ep", endpointId),
    endpoint_host: url ? new URL(url).host : null,
    message: noticeMessage(id, kind, detail),
    detail,
    created_at: createdAt(id),
  };
}

/** Notices that have yet to be passed on in one way. */
export const isUnsentNotice = (passedOnAt: Statement, now: number) =>
  sql`${passedOnAt} IS NULL AND id >= ${firstUuidAt(now - NEWS_FOR_MS)}::uuid`;

/** Notes the oldest of them as passed on, and gives them. */
export const claimUnsentNotices = (passedOnAt: Statement, now: number, limit: number) => sql`
  UPDATE notices SET ${passedOnAt} = now() WHERE id = ANY(ARRAY(
    SELECT id FROM notices WHERE ${isUnsentNotice(passedOnAt, now)} ORDER BY id LIMIT ${limit}::int FOR UPDATE SKIP LOCKED
  ))
  RETURNING id, tenant_id`;
