import { HookhaulError, type ErrorCode } from "@/lib/contract/errors";
import type { Receipt } from "@/lib/contract/schemas/new-event";
import type { RejectionReason } from "@/lib/contract/schemas/sources/rejected-message";
import { storableText } from "@/lib/features/sources/error-text";
import type { SourceMessage } from "@/lib/features/sources/kind";
import { mapOf } from "@/lib/features/sources/store";
import { findMissingTenants } from "@/lib/features/sources/tenants";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import type { Publisher } from "@/lib/pipeline/publish/publisher";
import type { Database } from "@/lib/platform/database/database";
import { sqlState } from "@/lib/platform/database/errors";
import type { Source } from "@/lib/platform/database/generated/client";
import { guessTenant } from "./guess-tenant";
import { parseMessage } from "./parse";

/** The most that one call should be given. A single message may exceed the bytes. */
export const PAGE = { messages: 500, bytes: 4 * 1024 * 1024 };

export class Rejection {
  readonly detail: string;

  constructor(
    readonly reason: RejectionReason,
    detail: string,
    readonly tenant: string | null,
  ) {
    this.detail = storableText(detail);
  }
}

export type MessageResult = Receipt | Rejection;

export const countAccepted = (results: MessageResult[]) =>
  results.filter((each) => "status" in each && each.status === "accepted").length;

/** Any other error of the publisher is a fault of Hookhaul's, which no message is rejected for. */
const PUBLISH_REASONS: Partial<Record<ErrorCode, RejectionReason>> = {
  not_found: "unknown_tenant",
  invalid_request: "failed_schema",
  idempotency_conflict: "idempotency_conflict",
};

/** Postgres refused a value, and would refuse it every time. */
const DATA_ERROR = /^(22|54)...$/;

/** Publishes the messages in order, and returns a result for each. After an error, it is safe to call again. */
export async function publishMessages(
  { db, publisher }: { db: Database; publisher: Publisher },
  source: Source,
  messages: SourceMessage[],
): Promise<MessageResult[]> {
  const parsed = messages.map((message) => parseOrReject(source, message));
  const tenants = parsed.filter(isDraft).map(({ tenant }) => tenant);
  // Unknown tenants are the most common fault, so they are found in one query and not by splitting.
  const missing = await findMissingTenants(db, source, tenants);
  const checked = parsed.map((each) => {
    const tenant = isDraft(each) && missing.get(each.tenant);
    return tenant ? unknownTenant(each.tenant, tenant.wasDeleted) : each;
  });
  const results = (await publishEach(publisher, checked.filter(isDraft))).values();
  return checked.map((each) => (isDraft(each) ? results.next().value! : each));
}

const isDraft = (each: DraftEvent | Rejection): each is DraftEvent => !(each instanceof Rejection);

function parseOrReject(source: Source, message: SourceMessage): DraftEvent | Rejection {
  try {
    return parseMessage(message, source.kind, mapOf(source));
  } catch (error) {
    const { code, message: detail } = error as HookhaulError;
    const reason = code === "invalid_json" || code === "too_large" ? code : "invalid_event";
    return new Rejection(reason, detail, guessTenant(message, mapOf(source)));
  }
}

function unknownTenant(tenant: string, wasDeleted: boolean): Rejection {
  const detail = wasDeleted
    ? `The tenant "${tenant}" was deleted. Discard the message, or create the tenant again and retry.`
    : `There is no tenant "${tenant}". Create the tenant, then retry the message.`;
  return new Rejection("unknown_tenant", detail, tenant);
}

/**
 * The publisher stores all drafts or none, so a refused list is split until each bad draft stands alone. The halves go
 * one after the other, which keeps the order. A list that overloads the publisher is split too.
 */
async function publishEach(publisher: Publisher, drafts: DraftEvent[]): Promise<MessageResult[]> {
  if (drafts.length === 0) return [];
  try {
    return await publisher.publish(drafts);
  } catch (error) {
    const isRefused = error instanceof HookhaulError;
    if (!isRefused && !DATA_ERROR.test(sqlState(error) ?? "")) throw error;
    if (drafts.length > 1) {
      const half = Math.ceil(drafts.length / 2);
      const first = await publishEach(publisher, drafts.slice(0, half));
      return [...first, ...(await publishEach(publisher, drafts.slice(half)))];
    }
    const reason = isRefused ? PUBLISH_REASONS[error.code] : "invalid_event";
    if (!reason) throw error;
    return [new Rejection(reason, (error as Error).message, drafts[0]!.tenant)];
  }
}
