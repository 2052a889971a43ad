import { HookhaulError, invalidField, invalidFields, notFound } from "@/lib/contract/errors";
import { newEvent } from "@/lib/contract/schemas/new-event";
import { validate } from "@/lib/contract/validate";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import { idempotencyCutoffId, idempotencyConflict } from "@/lib/pipeline/publish/idempotency";
import { loadRoutes } from "@/lib/pipeline/publish/routing/load-routes";
import { sql, type Sql } from "@/lib/platform/database/database";
import type { Caller, Context } from "@/lib/features/common/service";
import { draftOf } from "./draft";

const MAX_ERRORS_PER_EVENT = 10;
/** Each event has its own validation timeout, so a batch with a slow schema could otherwise take over half an hour. */
const MAX_VALIDATION_MS = 10_000;

/** Whether the error is about individual events, in which case other events may be invalid too. */
function isEventError(error: unknown): error is HookhaulError {
  if (!(error instanceof HookhaulError)) return false;
  return error.errors?.every(({ field }) => /^events\.\d/.test(field)) ?? error.code === "not_found";
}

/**
 * Publishing stops at a batch's first invalid event. This checks each event separately, and returns an error that names
 * every invalid event, with their common status or else 422. An event that could not be parsed is passed as its error.
 */
export async function collectBatchErrors(
  firstError: unknown,
  batch: unknown,
  caller: Caller,
  { db, settings, publisher }: Context,
): Promise<unknown> {
  if (!isEventError(firstError)) return firstError;
  const { events } = batch as { events?: unknown };
  if (!Array.isArray(events)) return firstError;

  const errorsByIndex: HookhaulError[] = [];
  /** Returns the results for the events that pass. */
  async function checkEach<Item, Result>(
    items: Map<number, Item>,
    check: (item: Item, field: string) => Result,
  ) {
    const passed = new Map<number, Awaited<Result>>();
    for (const [index, item] of items) {
      const field = `events.${index}.`;
      try {
        passed.set(index, await check(item, field));
      } catch (error) {
        if (isEventError(error)) {
          errorsByIndex[index] = error.errors
            ? error
            : invalidField(`${field}tenant`, error.message, error.code);
        }
        // An event whose schema check was rate limited is not known to be invalid.
        else if (!(error instanceof HookhaulError)) throw error;
      }
    }
    return passed;
  }

  const drafts = await checkEach(new Map(events.entries()), (event, field) => {
    if (event instanceof HookhaulError) throw event;
    return draftOf(validate(newEvent, event, field.slice(0, -1)), caller, field);
  });
  const tenants = await loadRoutes(db, settings, [
    ...new Set([...drafts.values()].map(({ tenant }) => tenant)),
  ]);
  const deadline = performance.now() + MAX_VALIDATION_MS;
  const checked = await checkEach(drafts, async (draft) => {
    const routes = tenants.get(draft.tenant);
    if (!routes || routes.tenantId !== (draft.tenantId ?? routes.tenantId))
      throw notFound("tenant", draft.tenant);
    if (performance.now() < deadline) await publisher.validator.validate([draft], [routes]);
    return { ...draft, tenantId: routes.tenantId };
  });
  const fingerprints = await storedFingerprints(db, [...checked.values()]);
  await checkEach(checked, ({ tenantId, content, fingerprint }, field) => {
    if (!fingerprint) return;
    const key = `${tenantId} ${content.idempotency_key}`;
    if ((fingerprints.get(key) ?? fingerprint) !== fingerprint) throw idempotencyConflict(field);
    fingerprints.set(key, fingerprint);
  });

  const all = Object.values(errorsByIndex);
  if (all.length === 0) return firstError;
  return invalidFields(
    all.flatMap(({ errors }) => errors!.slice(0, MAX_ERRORS_PER_EVENT)),
    all.every(({ code }) => code === all[0]!.code) ? all[0]!.code : "invalid_request",
  );
}

/** Keyed by tenant id and idempotency key, for the keys that are in use. */
async function storedFingerprints(db: Sql, drafts: DraftEvent[]): Promise<Map<string, string>> {
  const rows = await db.query<{ tenant_id: number; key: string; fingerprint: string }>(sql`
    SELECT tenant_id, key, fingerprint FROM event_keys
    JOIN (
      SELECT * FROM unnest(
        ${drafts.map(({ tenantId }) => tenantId)}::int[],
        ${drafts.map(({ content }) => content.idempotency_key ?? null)}::text[]
      )
    ) AS wanted(tenant_id, key) USING (tenant_id, key)
    WHERE event_id >= ${idempotencyCutoffId(Date.now())}::uuid`);
  return new Map(rows.map(({ tenant_id, key, fingerprint }) => [`${tenant_id} ${key}`, fingerprint]));
}
