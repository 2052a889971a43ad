import type { Group } from "@/bench/customers";
import { orders } from "@/bench/load/payloads";
import { publishesOf } from "@/bench/load/traffic";
import type { Phase, Stage } from "@/bench/phase";
import { publicId } from "@/lib/contract/ids";
import { startTokenServer } from "./servers";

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

const kind = (name: string): Group => ({ name, tenants: 5, endpointsEach: 1 });
const transformed = kind("transformed");
const validated = kind("validated");
const authorised = kind("OAuth2");

/** Plain tenants, and some that use each thing that a troublemaker strains. */
export const BYSTANDERS = [kind("plain"), transformed, validated, authorised];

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
export const bystandersTraffic =
  (eachPerSecond: number): Phase["prepare"] =>
  (tenants) => {
    const sources = BYSTANDERS.map((group) =>
      publishesOf(
        tenants.filter((tenant) => tenant.group === group),
        { payloads: orders(100, 1024), batchSize: 1, type: group === validated ? VALIDATED_TYPE : undefined },
      ),
    );
    let turn = 0;
    const next = () => sources[turn++ % sources.length]!();
    return {
      play: (load, seconds) =>
        load.pace(next, eachPerSecond * sources.length, () => load.elapsedMs < seconds * 1000),
    };
  };
