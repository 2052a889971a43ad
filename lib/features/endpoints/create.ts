import { HookhaulError } from "@/lib/contract/errors";
import { newUuid, publicId } from "@/lib/contract/ids";
import type { InputOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import type { Runtime } from "@/lib/platform/process/runtime";
import { resolveTenant } from "@/lib/features/auth/tenant-scope";
import { audit } from "@/lib/features/audit/write";
import {
  skipSaveResult,
  idempotentService,
  type SaveResult,
} from "@/lib/features/idempotency/idempotent-service";
import type { Caller, Context } from "@/lib/features/common/service";
import { setEventTypes } from "@/lib/features/subscriptions/store";
import { limitsOf } from "@/lib/features/tenants/limits";
import { lockTenant, invalidateRoutes } from "@/lib/features/tenants/store";
import { tenantTransaction } from "@/lib/features/tenants/transaction";
import { checkTransformation } from "@/lib/features/transformations/run";
import { presentEndpoint } from "./present";
import { findEndpoint, type EndpointRecord } from "./store";
import {
  blankEndpointSettings,
  endpointColumnsOf,
  patchEndpointSettings,
  type EndpointSettings,
} from "./settings";
import { presentSecret, secretFrom } from "./signing";
import { NOT_YET_VERIFIED, runVerification } from "./verify";

type Input = InputOf<typeof operations.endpoints.create>;

export const createEndpoint = idempotentService(operations.endpoints.create, (input, caller, context, keep) =>
  addEndpoint(input, caller, context, newEndpointSettings, keep),
);

export const newEndpointSettings = (runtime: Runtime, input: Input): EndpointSettings =>
  patchEndpointSettings(
    runtime,
    blankEndpointSettings(secretFrom(input.secret, input.signature_algorithm)),
    input,
  );

/** For a caller who is known to have the permission. */
export async function addEndpoint(
  input: Input,
  caller: Caller,
  context: Context,
  setUp: typeof newEndpointSettings,
  keep: SaveResult<typeof operations.endpoints.create> = skipSaveResult,
) {
  const { actor } = caller;
  const owner = await resolveTenant(context.db, actor, input.tenant);
  const setup = setUp(context, input);
  const verifies = setup.kind === "push" && setup.verification !== null;
  await checkTransformation(context, actor, input.config?.transformation);
  if (verifies) await context.rateLimits.countManualSend(caller);

  const present = (endpoint: EndpointRecord) => ({
    ...presentEndpoint(context, endpoint, actor),
    ...presentSecret(setup.signing[0]!.secret, actor),
  });

  const { created, response } = await tenantTransaction(context.db, owner.externalId, async (transaction) => {
    const { prisma } = transaction;
    const [id, tenantId] = [newUuid(), owner.id];
    const most = limitsOf(await lockTenant(transaction, owner)).endpoints;
    if ((await prisma.endpoint.count({ where: { tenantId, deletedAt: null } })) >= most) {
      throw new HookhaulError(
        "limit_reached",
        `This tenant has reached its limit of ${most} endpoints. Delete one, or have an admin raise limits.endpoints.`,
      );
    }
    const unverifiedReason = verifies ? NOT_YET_VERIFIED : null;
    await prisma.endpoint.createMany({
      data: { id, tenantId, unverifiedReason, ...endpointColumnsOf(context, id, setup) },
    });
    await prisma.lane.createMany({ data: { endpointId: id } });
    await setEventTypes(transaction, id, input.event_types);
    await invalidateRoutes(transaction, tenantId);
    const targetId = publicId("ep", id);
    const detail = { url: setup.url, event_types: input.event_types };
    await audit(transaction, actor, { action: "endpoint.created", tenantId, targetId, detail });
    await caller.onEndpointSave?.(transaction, id);
    const created = await findEndpoint(transaction, actor, targetId);
    return { created, response: await keep(transaction, present(created)) };
  });
  return verifies ? present(await runVerification(context, actor, created)) : response;
}
