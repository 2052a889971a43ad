import { HookhaulError, invalidField } from "@/lib/contract/errors";
import { newUuid, uuidOf } from "@/lib/contract/ids";
import type { InputOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import { countDeadLetters } from "./sql/find-deliveries";
import { searchReplayItems, INITIAL_SEARCH_CURSOR, idRangeOf, type SearchCursor } from "./search-items";
import type { ReplaySelection } from "./replay-selection";
import type { Database, Store } from "@/lib/platform/database/database";
import type { Tenant } from "@/lib/platform/database/generated/client";
import type { Actor } from "@/lib/features/auth/actor";
import { audit } from "@/lib/features/audit/write";
import { requireEnabledEndpoint } from "@/lib/features/deliveries/require-enabled-endpoint";
import { idempotentService } from "@/lib/features/idempotency/idempotent-service";
import { authorizeChange } from "@/lib/features/selections/check-change";
import { resolveSelection } from "@/lib/features/selections/resolve";
import { COUNT_TIMEOUT_MS } from "@/lib/features/tasks/step";
import { limitsOf } from "@/lib/features/tenants/limits";
import { lockTenant } from "@/lib/features/tenants/store";
import { tenantTransaction } from "@/lib/features/tenants/transaction";
import { presentReplay, WITH_TENANT } from "./present";
import { pauseForReplay } from "./resume";

export const createReplay = idempotentService(
  operations.replays.create,
  async (input, { actor }, { db, queues }, save) => {
    const selection = await selectionOf(db, actor, input);
    if (input.dry_run) return { total: await countAll(db, selection), createdNothing: true };
    authorizeChange(actor, selection);

    const { tenantId } = selection;
    const total = await count(db, selection, Date.now() + COUNT_TIMEOUT_MS);
    const id = newUuid();
    async function start(store: Store) {
      const params = selection.resume
        ? await pauseForReplay(store, actor, selection, input.until)
        : selection;
      const data = { id, kind: "replay", tenantId, params, total } as const;
      const replay = presentReplay(await store.prisma.task.create({ data, include: WITH_TENANT }));
      const { endpoint_id, event_type, tag, cause, delivery_ids, since, until, include } = replay;
      const detail = { endpoint_id, event_type, tag, cause, delivery_ids, since, until, include };
      await audit(store, actor, { action: "replay.created", tenantId, targetId: replay.id, detail });
      return save(store, { ...replay, createdNothing: false });
    }
    const replay = await (tenantId === null
      ? db.transaction(start)
      : withinRunningLimit(db, actor, tenantId, start));
    queues.wakeTask(id);
    return replay;
  },
);

async function selectionOf(
  store: Store,
  actor: Actor,
  input: InputOf<typeof operations.replays.create>,
): Promise<ReplaySelection> {
  const { endpoint_id, event_type, tag, since, until, cause, delivery_ids } = input;
  if (!(endpoint_id ?? event_type ?? tag ?? since ?? until ?? cause ?? delivery_ids)) {
    throw invalidField(
      "since",
      "Say what to replay. Set since, or another filter such as event_type or tag.",
    );
  }
  const selection = await resolveSelection(store, actor, input);
  if ((cause ?? delivery_ids) && input.include.some((source) => source !== "dead_lettered")) {
    throw invalidField(
      "include",
      "The cause and delivery_ids filters apply only to dead letters. Remove include, or remove those filters.",
    );
  }

  let resume = false;
  if (selection.endpointId) {
    const endpoint = await store.prisma.endpoint.findUniqueOrThrow({ where: { id: selection.endpointId } });
    resume = input.resume === true && endpoint.disabledReason !== null && !endpoint.deletedAt;
    if (!resume) requireEnabledEndpoint(endpoint);
  } else if (input.resume) {
    throw invalidField("endpoint_id", "This field is required with resume. Set it to the disabled endpoint.");
  } else if (input.include.includes("backfill")) {
    throw invalidField(
      "endpoint_id",
      "This field is required for a backfill. Set it to the endpoint that should receive the events.",
    );
  }
  return {
    ...selection,
    deliveryIds: delivery_ids?.map(uuidOf) ?? null,
    include: [...new Set(input.include)],
    resume,
  };
}

async function countAll(store: Store, selection: ReplaySelection): Promise<number> {
  // A tag takes a lookup for each row, which is too slow for one statement.
  if (selection.tag) return count(store, selection, Infinity);
  const others = selection.include.filter((source) => source !== "dead_lettered");
  const deadLetters = selection.include.includes("dead_lettered")
    ? await countDeadLetters(store, selection, idRangeOf(selection, INITIAL_SEARCH_CURSOR))
    : 0;
  return others.length === 0
    ? deadLetters
    : deadLetters + (await count(store, { ...selection, include: others }, Infinity));
}

async function count(store: Store, selection: ReplaySelection, deadline: number): Promise<number> {
  let total = 0;
  for (let cursor: SearchCursor | null = INITIAL_SEARCH_CURSOR; cursor && Date.now() < deadline;) {
    const { items, next } = await searchReplayItems(store, selection, cursor);
    total += items.length;
    cursor = next;
  }
  return total;
}

/** Runs `start` in a transaction that locks the tenant. Only the tenant's own keys and users are limited. */
async function withinRunningLimit<Result>(
  db: Database,
  actor: Actor,
  id: number,
  start: (store: Store) => Promise<Result>,
): Promise<Result> {
  const { externalId } = actor.tenant ?? (await db.prisma.tenant.findUniqueOrThrow({ where: { id } }));
  const owner = { id, externalId: externalId ?? "" };
  return tenantTransaction(db, owner.externalId, async (store) => {
    const tenant = await lockTenant(store, owner);
    if (actor.tenant) await checkRunningLimit(store, tenant);
    return start(store);
  });
}

async function checkRunningLimit({ prisma }: Store, tenant: Tenant): Promise<void> {
  const limit = limitsOf(tenant).running_replays;
  const running = await prisma.task.count({
    where: { tenantId: tenant.id, kind: "replay", status: "running", parentId: null },
  });
  if (running < limit) return;
  throw new HookhaulError(
    "rate_limited",
    `The limit on running bulk replays is ${limit}. Wait for a replay to finish, or cancel a replay.`,
    { retryAfterS: 5 },
  );
}
