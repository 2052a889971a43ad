import { operations } from "@/lib/contract/operations";
import { permissionsOf } from "@/lib/contract/permissions";
import { service } from "@/lib/features/common/service";

export const getMe = service(operations.me.get, async (_input, { actor }) => ({
  type: actor.type,
  id: actor.id,
  name: actor.name,
  role: actor.role,
  tenant: actor.tenant && { id: actor.tenant.externalId, name: actor.tenant.name },
  permissions: permissionsOf(actor),
  expires_in_s: actor.expiresAt ? Math.round((actor.expiresAt.getTime() - Date.now()) / 1000) : null,
}));
