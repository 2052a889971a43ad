import { HookhaulError } from "@/lib/contract/errors";
import { newUuid, publicId } from "@/lib/contract/ids";
import type { InputOf } from "@/lib/contract/operation";
import { operations } from "@/lib/contract/operations";
import type { Runtime } from "@/lib/infra/runtime";
import { resolveTenant } from "@/lib/services/access/tenant-scope";
import { audit } from "@/lib/services/audit/record";
import { keepNothing, serviceOnce, type Keep } from "@/lib/services/once";
import type { Caller, Context } from "@/lib/services/service";
import { setEventTypes } from "@/lib/services/subscriptions/record";
import { limitsOf } from "@/lib/services/tenants/limits";
import { lockTenant, reroute } from "@/lib/services/tenants/record";
import { tenantTransaction } from "@/lib/services/tenants/transaction";
import { checkTransformation } from "@/lib/services/transformations/run";
import { presentEndpoint } from "./present";
import { findEndpoint, type EndpointRecord } from "./record";
import { blankSetup, columnsOf, patchSetup, type Setup } from "./setup";
import { presentSecret, secretFrom } from "./signing";
import { NOT_YET_VERIFIED, verify } from "./verify";

type Input = InputOf<typeof operations.endpoints.create>;

export const createEndpoint = serviceOnce(operations.endpoints.create, (input, caller, context, keep) =>
  addEndpoint(input, caller, context, newSetup, keep),
);

export const newSetup = (runtime: Runtime, input: Input): Setup =>
  patchSetup(runtime, blankSetup(secretFrom(input.secret, input.signature_algorithm)), input);

/** For a caller who is known to have the permission. */
export async function addEndpoint(
  input: Input,
  caller: Caller,
  context: Context,
  setUp: typeof newSetup,
  keep: Keep<typeof operations.endpoints.create> = keepNothing,
) {
  const { actor } = caller;
  const owner = await resolveTenant(context.db, actor, input.tenant);
  const setup = setUp(context, input);
  const verifies = setup.kind === "push" && setup.verification !== null;
  await checkTransformation(context, actor, input.config?.transformation);
  if (verifies) await context.quotas.spendManualSend(caller);

  const present = (endpoint: EndpointRecord) => ({
    ...presentEndpoint(context, endpoint, actor),
    ...presentSecret(setup.signing[0]!.secret, actor),
  });

  const { created, reply } = await tenantTransaction(context.db, owner.externalId, async (transaction) => {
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
      data: { id, tenantId, unverifiedReason, ...columnsOf(context, id, setup) },
    });
    await prisma.lane.createMany({ data: { endpointId: id } });
    await setEventTypes(transaction, id, input.event_types);
    await reroute(transaction, tenantId);
    const targetId = publicId("ep", id);
    const detail = { url: setup.url, event_types: input.event_types };
    await audit(transaction, actor, { action: "endpoint.created", tenantId, targetId, detail });
    await caller.withEndpoint?.(transaction, id);
    const created = await findEndpoint(transaction, actor, targetId);
    return { created, reply: await keep(transaction, present(created)) };
  });
  return verifies ? present(await verify(context, actor, created)) : reply;
}
