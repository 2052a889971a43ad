import { HookhaulError, invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { operations } from "@/lib/contract/operations";
import { SCOPES, type Scope } from "@/lib/contract/permissions";
import type { Store } from "@/lib/infra/database/database";
import type { Actor } from "@/lib/services/access/actor";
import { issueApiKey } from "@/lib/services/access/api-key";
import { pinActor } from "@/lib/services/access/grants";
import { resolveTenant, tenantNamed } from "@/lib/services/access/tenant-scope";
import { audit } from "@/lib/services/audit/record";
import { serviceOnce } from "@/lib/services/once";
import { lockTenant } from "@/lib/services/tenants/record";
import { tenantTransaction } from "@/lib/services/tenants/transaction";
import { presentApiKey } from "./present";

export const createApiKey = serviceOnce(operations.apiKeys.create, (input, { actor }, { db }, keep) => {
  const { name, tenant: named } = input;
  const scopes = SCOPES.filter((scope) => input.scopes.includes(scope));
  checkGrant(actor, named, scopes);
  const create = async (transaction: Store) => {
    const tenant = named === null ? null : await tenantWithRoom(transaction, actor, named);
    await pinActor(transaction, actor);
    const tenantId = tenant?.id ?? null;
    const issued = await issueApiKey(transaction, { name, tenantId, scopes });
    const reply = presentApiKey(issued, tenant?.externalId);
    const detail = { name, scopes };
    await audit(transaction, actor, { action: "api_key.created", tenantId, targetId: reply.id, detail });
    return keep(transaction, { ...reply, key: issued.key });
  };
  return named === null ? db.transaction(create) : tenantTransaction(db, tenantNamed(actor, named), create);
});

function checkGrant(actor: Actor, tenant: string | null | undefined, scopes: Scope[]): void {
  const forbidden = (detail: string) => new HookhaulError("forbidden", detail);
  if (!actor.tenant && tenant === undefined) {
    throw invalidField("tenant", "Name the tenant, or give null to make an admin key.");
  }
  if (actor.tenant && tenant === null)
    throw forbidden("Only an admin can make an admin key. Leave tenant out.");
  if (actor.tenant && scopes.includes("publish")) {
    throw forbidden('Only an admin can grant the "publish" scope. Leave it out.');
  }
  const lacking = scopes.find((scope) => !actor.scopes.includes(scope));
  if (lacking) throw forbidden(`You lack the "${lacking}" scope, so you cannot grant it. Leave it out.`);
  if (tenant !== null && scopes.includes("metrics")) {
    throw invalidField(
      "scopes",
      'Only an admin key can have "metrics". Leave it out, or set tenant to null.',
    );
  }
}

async function tenantWithRoom(transaction: Store, actor: Actor, named: string | undefined) {
  const tenant = await lockTenant(transaction, await resolveTenant(transaction, actor, named));
  if ((await transaction.prisma.apiKey.count({ where: { tenantId: tenant.id } })) < LIMITS.keysPerTenant) {
    return tenant;
  }
  throw new HookhaulError(
    "limit_reached",
    `A tenant can have ${LIMITS.keysPerTenant} keys. Revoke one first.`,
  );
}
