import { AggregatorRegistry, collectDefaultMetrics, Registry } from "prom-client";
import type { Metric } from "./metrics";

const nodeMetrics = new Registry();
collectDefaultMetrics({ register: nodeMetrics });

/** Prometheus text format, including Node.js metrics. Series with the same labels are summed. */
export async function prometheusResponse(metrics: Metric[]): Promise<Response> {
  const own = AggregatorRegistry.aggregate([metrics.map((metric) => ({ ...metric, aggregator: "sum" }))]);
  return new Response(`${await own.metrics()}\n${await nodeMetrics.metrics()}`, {
    headers: { "content-type": own.contentType, "cache-control": "no-store" },
  });
}
