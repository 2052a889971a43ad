import { forbidden, invalidField } from "@/lib/contract/errors";
import { hasPermission } from "@/lib/contract/permissions";
import type { Actor } from "@/lib/features/auth/actor";
import type { ResolvedSelection } from "./resolve";

/** Keeps a request that lost its fields from changing every delivery. */
export function requireAnyField(fields: object): void {
  if (Object.values(fields).some((value) => value !== undefined && value !== null)) return;
  throw invalidField(
    "selection",
    "The selection is empty. Give at least one of tenant, endpoint_id, event_type, tag, since and until.",
  );
}

/** The role "support" can change one tenant's deliveries at a time. */
export function authorizeChange(actor: Actor, { tenantId }: ResolvedSelection): void {
  if (tenantId !== null || hasPermission(actor, "administer")) return;
  throw forbidden(
    "Only an admin can change the deliveries of every tenant. Select a tenant, or ask an admin.",
  );
}
