import { HookhaulError, invalidField, invalidFields, notFound } from "@/lib/contract/errors";
import { newEvent } from "@/lib/contract/schemas/new-event";
import { validate } from "@/lib/contract/validate";
import type { DraftEvent } from "@/lib/pipeline/publish/draft";
import { idempotencyCutoffId, idempotencyConflict } from "@/lib/pipeline/publish/idempotency";
import { loadRoutes } from "@/lib/pipeline/publish/routing/load-routes";
import { sql, type Sql } from "@/lib/platform/database/database";
import type { Caller, Context } from "@/lib/features/common/service";
import { draftOf } from "./draft";

const MOST_ERRORS_PER_EVENT = 10;

/** Whether the error is about single events, of which there may be more. */
function blamesEvents(error: unknown): error is HookhaulError {
  if (!(error instanceof HookhaulError)) return false;
  return error.errors?.every(({ field }) => /^events\.\d/.test(field)) ?? error.code === "not_found";
}

/**
 * Publishing stops at a batch's first bad event. Given that error, this checks each event by itself and gives an error
 * that names all of the bad ones. It keeps their status if they share one, and is a 422 otherwise.
 */
export async function collectBatchErrors(
  firstError: unknown,
  batch: unknown,
  caller: Caller,
  { db, settings, publisher }: Context,
): Promise<unknown> {
  if (!blamesEvents(firstError)) return firstError;
  const { events } = batch as { events?: unknown };
  if (!Array.isArray(events)) return firstError;

  const errorsByIndex: HookhaulError[] = [];
  /** Gives the results for the events that pass. */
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
        if (blamesEvents(error)) {
          errorsByIndex[index] = error.errors
            ? error
            : invalidField(`${field}tenant`, error.message, error.code);
        }
        // An event whose schema check was rate limited is not known to be bad.
        else if (!(error instanceof HookhaulError)) throw error;
      }
    }
    return passed;
  }

  const drafts = await checkEach(new Map(events.entries()), (event, field) =>
    draftOf(validate(newEvent, event, field.slice(0, -1)), caller, field),
  );
  const tenants = await loadRoutes(db, settings, [
    ...new Set([...drafts.values()].map(({ tenant }) => tenant)),
  ]);
  const checked = await checkEach(drafts, async (draft) => {
    const routes = tenants.get(draft.tenant);
    if (!routes || routes.tenantId !== (draft.tenantId ?? routes.tenantId))
      throw notFound("tenant", draft.tenant);
    await publisher.validator.validate([draft], [routes]);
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
    all.flatMap(({ errors }) => errors!.slice(0, MOST_ERRORS_PER_EVENT)),
    all.every(({ code }) => code === all[0]!.code) ? all[0]!.code : "invalid_request",
  );
}

/** By tenant id and idempotency key, for the keys that are in use. */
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
