import { DOWN_CAUSE, endpointAt } from "./receivers";
import type { Outage, SampleTenant } from "@/lib/features/demo/plan";

/** The demo links to this tenant's portal, so it has endpoints in every state. */
export const SHOWCASE_TENANT = "acme";

export function demoTenants(receivers: string): SampleTenant[] {
  const endpoint = (
    path: Parameters<typeof endpointAt>[1],
    description: string,
    eventTypes: string[],
    ...outages: Outage[]
  ) => endpointAt(receivers, path, { description, eventTypes, outages });
  const tenant = (id: string, name: string, weight: number, ...endpoints: SampleTenant["endpoints"]) => ({
    id,
    name: `${name} (sample)`,
    weight,
    endpoints,
  });

  return [
    tenant(
      SHOWCASE_TENANT,
      "Acme Outfitters",
      50,
      endpoint("/healthy/shop", "Storefront", ["*"], {
        cause: "http_500",
        fromHoursAgo: 14.5,
        toHoursAgo: 14,
      }),
      endpoint(
        "/healthy/billing",
        "Billing",
        ["payment.*", "invoice.*"],
        { cause: "http_401", fromHoursAgo: 104, toHoursAgo: 99 },
        { cause: "http_429", fromHoursAgo: 9, toHoursAgo: 8.7 },
      ),
      endpoint("/slow/warehouse", "Warehouse", ["order.shipped", "order.cancelled"], {
        cause: "timeout",
        fromHoursAgo: 56,
        toHoursAgo: 50,
      }),
      endpoint("/flaky/crm", "CRM sync", ["customer.*"], {
        cause: "connection_refused",
        fromHoursAgo: 35,
        toHoursAgo: 28,
      }),
      endpoint("/down/fraud", "Fraud review", ["payment.failed", "payment.refunded"], {
        cause: DOWN_CAUSE,
        fromHoursAgo: 4,
      }),
      endpoint(
        "/healthy/old-reports",
        "Old reporting job",
        ["order.cancelled"],
        { cause: "http_404", fromHoursAgo: 160, toHoursAgo: 40 },
        { cause: "endpoint_disabled", fromHoursAgo: 40 },
      ),
    ),
    tenant("birchwood", "Birchwood Books", 16, endpoint("/healthy/birchwood", "Production", ["*"])),
    tenant(
      "cobalt",
      "Cobalt Freight",
      12,
      endpoint("/down/cobalt", "Dispatch", ["*"], { cause: DOWN_CAUSE, fromHoursAgo: 19 }),
    ),
    tenant("driftwood", "Driftwood Coffee", 9, endpoint("/flaky/driftwood", "Point of sale", ["*"])),
    tenant(
      "elmstead",
      "Elmstead Clinics",
      7,
      endpoint("/slow/elmstead", "Accounts", ["invoice.*", "payment.*"]),
    ),
    tenant(
      "foxglove",
      "Foxglove Studio",
      6,
      endpoint("/healthy/foxglove", "Production", ["*"]),
      endpoint("/healthy/foxglove-staging", "Staging", ["customer.*"], { cause: "paused", fromHoursAgo: 3 }),
    ),
  ];
}
