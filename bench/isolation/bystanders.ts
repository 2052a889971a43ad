import type { TenantGroup, Tenant } from "@/bench/customers";
import { orders } from "@/bench/load/payloads";
import { publishesOf, type Publish } from "@/bench/load/traffic";
import { publicId } from "@/lib/contract/ids";
import { startTokenServer } from "./servers";
import type { Stage } from "./stage";

const VALIDATED_TYPE = "order.validated";
const CHEAP_EXPRESSION = '{"units": $sum(data.lines.quantity), "order": data}';

const ORDER_SCHEMA = {
  type: "object",
  required: ["number", "currency", "lines"],
  properties: {
    number: { type: "integer" },
    currency: { enum: ["EUR", "USD"] },
    lines: { items: { required: ["sku"], properties: { sku: { type: "string", pattern: "^[0-9a-f]+$" } } } },
  },
};

const kind = (): TenantGroup => ({ tenants: 5, endpointsEach: 1 });

/** Plain tenants, and some that use each thing that a troublemaker strains. */
export const BYSTANDERS = { plain: kind(), transformed: kind(), validated: kind(), authorised: kind() };
const { transformed, validated, authorised } = BYSTANDERS;

export async function equipBystanders({ api, customers, keep }: Stage): Promise<void> {
  const { oauth2 } = keep(await startTokenServer({ answers: true }));
  for (const { id: uuid, tenant } of customers.endpoints) {
    const id = publicId("ep", uuid);
    if (tenant.group === authorised) await api.endpoints.update({ id, config: { oauth2 } });
    if (tenant.group !== transformed) continue;
    await api.endpoints.update({ id, config: { transformation: CHEAP_EXPRESSION } });
  }
  await api.eventTypes.put({ name: VALIDATED_TYPE, validate: true });
  await api.eventTypes.putVersion({ name: VALIDATED_TYPE, version: "1", schema: ORDER_SCHEMA });
}

/** The kinds take turns on one timetable. */
export function bystandersTraffic(tenants: Tenant[]): () => Publish {
  const sources = Object.values(BYSTANDERS).map((group) =>
    publishesOf(
      tenants.filter((tenant) => tenant.group === group),
      { payloads: orders(100, 1024), batchSize: 1, type: group === validated ? VALIDATED_TYPE : undefined },
    ),
  );
  let turn = 0;
  return () => sources[turn++ % sources.length]!();
}
