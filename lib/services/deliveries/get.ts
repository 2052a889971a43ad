import { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/infra/database/database";
import type { Attempt } from "@/lib/infra/database/generated/client";
import { service } from "@/lib/services/service";
import { findDelivery, presentDelivery } from "./present";
import { presentAttempt, type LoggedAttempt } from "./present-attempt";

interface EventRow {
  version: string | null;
  traceparent: string | null;
  erased: boolean;
}

export const getDelivery = service(operations.deliveries.get, async ({ id }, { actor }, { db, settings }) => {
  const delivery = await findDelivery(db, actor, id);
  const [attempts, [event = { version: null, traceparent: null, erased: true }]] = await Promise.all([
    db.prisma.attempt.findMany({ where: { deliveryId: delivery.id }, orderBy: { id: "asc" } }),
    db.query<EventRow>(sql`
      SELECT version, traceparent, data IS NULL AS erased FROM events WHERE id = ${delivery.event_id}::uuid`),
  ]);
  const message = { ...event, eventId: delivery.event_id, type: delivery.event_type };
  return {
    ...presentDelivery(settings, delivery),
    attempts: attempts.map((row) => presentAttempt(attemptOf(row, event), message, row.workerName)),
  };
});

function attemptOf(row: Attempt, { erased }: EventRow): LoggedAttempt {
  const body = row.responseBody && !erased ? Buffer.from(row.responseBody) : null;
  const headers = ((!erased && row.responseHeaders) || {}) as Record<string, string>;
  return {
    ...row,
    ownHeaders: row.requestHeaders as Record<string, string>,
    timing: row.timing as LoggedAttempt["timing"],
    reply: row.httpStatus === null ? null : { status: row.httpStatus, headers, body },
    failure: row.errorType ? ({ type: row.errorType, message: row.error } as LoggedAttempt["failure"]) : null,
  };
}
