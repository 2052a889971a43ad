import { HookhaulError } from "@/lib/contract/errors";
import { PERMISSIONS, type Permission, type Rule, type Scope } from "@/lib/contract/permissions";
import type { TenantLimits } from "@/lib/contract/schemas/tenant";

export interface TenantRef {
  id: number;
  externalId: string;
}

export interface Actor {
  type: "api_key";
  id: string;
  name: string;
  /** Null for an admin, who reaches every tenant. */
  tenant: (TenantRef & { limits: TenantLimits }) | null;
  scopes: readonly Scope[];
}

export function authorize(actor: Actor, permission: Permission): void {
  const rule: Rule = PERMISSIONS[permission];
  if (rule.adminOnly && actor.tenant) {
    throw new HookhaulError("forbidden", "Only an admin can do this. Use an admin key.");
  }
  if (!actor.scopes.includes(rule.scope)) {
    throw new HookhaulError("forbidden", `This needs the "${rule.scope}" scope. Use a key that has it.`);
  }
}
