import { invalidField, notFound } from "@/lib/contract/errors";
import { operations } from "@/lib/contract/operations";
import { sql } from "@/lib/platform/database/database";
import { changeEndpoint, findEndpoint } from "@/lib/features/endpoints/store";
import { service } from "@/lib/features/common/service";
import { invalidateRoutes } from "@/lib/features/tenants/store";
import { eventTypesVisibleTo } from "./store";

export const pinVersion = service(operations.eventTypes.pin, ({ id, name, version }, { actor }, context) =>
  changeEndpoint(context, actor, id, async (change) => {
    const { transaction, endpoint } = change;
    // A misspelled version would block every event of the type.
    const known = await transaction.query<{ version: string }>(sql`
      SELECT version FROM event_type_versions v JOIN event_types t ON t.name = v.type_name
      WHERE t.name = ${name} AND NOT t.internal ORDER BY v.id DESC FOR KEY SHARE OF v`);
    if (known.length === 0)
      throw invalidField(
        "name",
        "This event type has no versions. List the event types with GET /v1/event-types.",
      );
    if (!known.some((each) => each.version === version)) {
      throw invalidField(
        "version",
        `This event type has no such version. Use one of ${known.map((each) => JSON.stringify(each.version)).join(", ")}.`,
      );
    }
    const key = { endpointId: endpoint.id, typeName: name };
    await transaction.prisma.versionPin.upsert({
      where: { endpointId_typeName: key },
      create: { ...key, version },
      update: { version },
    });
    await invalidateRoutes(transaction, endpoint.tenantId);
    await change.audit("endpoint.version_pinned", { event_type: name, version });
    return { name, version };
  }),
);

export const unpinVersion = service(operations.eventTypes.unpin, ({ id, name }, { actor }, context) =>
  changeEndpoint(context, actor, id, async (change) => {
    const { transaction, endpoint } = change;
    const where = { endpointId: endpoint.id, typeName: name };
    if ((await transaction.prisma.versionPin.deleteMany({ where })).count === 0)
      throw notFound("pin for", name);
    await invalidateRoutes(transaction, endpoint.tenantId);
    await change.audit("endpoint.version_unpinned", { event_type: name });
  }),
);

export const listPins = service(operations.eventTypes.pins, async ({ id }, { actor }, { db }) => {
  const endpoint = await findEndpoint(db, actor, id);
  const pins = await db.prisma.versionPin.findMany({
    where: { endpointId: endpoint.id, pinned: { type: eventTypesVisibleTo(actor) } },
    orderBy: { typeName: "asc" },
  });
  return { data: pins.map(({ typeName, version }) => ({ name: typeName, version })) };
});
