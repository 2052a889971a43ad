import { z } from "zod";
import { conflict, invalidField } from "@/lib/contract/errors";
import { hexOf, newUuid } from "@/lib/contract/ids";
import { flag, tenantId } from "@/lib/contract/schemas/primitives";
import { tenantPut } from "@/lib/contract/schemas/tenant";
import type { Tenant } from "@/lib/platform/database/generated/client";
import type { Caller, Context } from "@/lib/features/common/service";
import { findApplicationOrNull, findApplication, listApplications } from "@/lib/features/svix/applications";
import { deleteTenant } from "@/lib/features/tenants/delete";
import { saveTenant } from "@/lib/features/tenants/save";
import { svixTenantFields } from "@/lib/features/tenants/store";
import { metadata, orderedPage, toListQuery, unsupported } from "./fields";
import { readRoute, presentList, route, idempotentRoute } from "./route";

const GENERATED_ID = /^app_[0-9a-f]{32}$/;

const rate = unsupported("Set throttleRate on its endpoints.");

export const applicationIn = z.strictObject({
  name: tenantPut.shape.name,
  uid: tenantId.nullish(),
  metadata: metadata.optional(),
  throttleRate: rate,
  rateLimit: rate,
});

type ApplicationIn = z.output<typeof applicationIn>;

function present(tenant: Tenant) {
  const id = tenant.externalId!;
  const uid = GENERATED_ID.test(id) ? null : id;
  return {
    id,
    uid,
    name: tenant.name,
    ...svixTenantFields(tenant),
    createdAt: tenant.createdAt.toISOString(),
  };
}

const toTenant = (id: string, { name, metadata }: Partial<ApplicationIn>) => ({
  id,
  name,
  svix: { metadata },
});

function requireOwnUid(id: string, uid: string | null | undefined, field = "uid"): void {
  if (uid == null || uid === id) return;
  throw invalidField(
    field,
    `An application's uid is its id and cannot change. Set uid to "${id}", or omit it.`,
  );
}

/** For the calls whose body can include an application to create. */
export async function ensureInlineApplication(
  id: string,
  fields: ApplicationIn,
  { actor }: Caller,
  context: Context,
) {
  if (await findApplicationOrNull(context.db, actor, id)) return;
  requireOwnUid(id, fields.uid, "application.uid");
  await saveTenant(context, actor, toTenant(id, fields), { mode: "create" });
}

const path = "/app/{app_id}";

export const applicationRoutes = [
  readRoute(
    {
      path: "/app",
      query: z.strictObject({
        ...orderedPage("ascending"),
        exclude_apps_with_no_endpoints: flag.default(false),
        exclude_apps_with_disabled_endpoints: flag.default(false),
        exclude_apps_with_svix_play_endpoints: z
          .literal("false", "Hookhaul does not support this filter.")
          .optional(),
      }),
    },
    async (query, { actor }, { db }) => {
      const withEndpoints = query.exclude_apps_with_no_endpoints;
      const withEnabledEndpoints = query.exclude_apps_with_disabled_endpoints;
      return presentList(
        await listApplications(db, actor, { ...toListQuery(query), withEndpoints, withEnabledEndpoints }),
        present,
      );
    },
  ),
  idempotentRoute(
    {
      method: "POST",
      path: "/app",
      permission: "administer",
      query: z.strictObject({ get_if_exists: flag.default(false) }),
      body: applicationIn,
      status: 201,
      okWhen: "The application already existed.",
    },
    async (input, { actor }, context, saveResult) => {
      const id = input.uid ?? `app_${hexOf(newUuid())}`;
      // Senders call getOrCreate before each message, so it must not wait for the tenant's lock.
      const existing = input.get_if_exists && (await findApplicationOrNull(context.db, actor, id));
      if (existing) return { ...present(existing), createdNothing: true };
      const { tenant, created } = await saveTenant(context, actor, toTenant(id, input), {
        mode: "create",
        onCreated: (transaction, saved) => saveResult(transaction, present(saved)),
      });
      if (created || input.get_if_exists) return { ...present(tenant), createdNothing: !created };
      throw conflict(
        `An application with the uid "${id}" already exists. Use getOrCreate, or choose a different uid.`,
      );
    },
  ),
  readRoute({ path }, async ({ app_id }, { actor }, { db }) =>
    present(await findApplication(db, actor, app_id)),
  ),
  route(
    {
      path,
      method: "PUT",
      permission: "manage_tenant",
      body: applicationIn,
      status: 201,
      okWhen: "The application already existed.",
    },
    async ({ app_id, name, uid, metadata = {} }, { actor }, context) => {
      requireOwnUid(app_id, uid);
      const { tenant, created } = await saveTenant(context, actor, toTenant(app_id, { name, metadata }), {
        mode: "upsert",
      });
      return { ...present(tenant), createdNothing: !created };
    },
  ),
  route(
    { path, method: "PATCH", permission: "manage_tenant", body: applicationIn.partial() },
    async (patch, { actor }, context) => {
      requireOwnUid(patch.app_id, patch.uid);
      return present(
        (await saveTenant(context, actor, toTenant(patch.app_id, patch), { mode: "update" })).tenant,
      );
    },
  ),
  route({ path, method: "DELETE", permission: "administer", status: 204 }, ({ app_id }, caller, context) =>
    deleteTenant({ id: app_id }, caller, context),
  ),
];
