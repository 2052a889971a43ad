import { AggregatorRegistry, collectDefaultMetrics, Registry } from "prom-client";
import type { Metric } from "./metrics";

const nodeMetrics = new Registry();
collectDefaultMetrics({ register: nodeMetrics });

/** In the text format of Prometheus, with series of the same labels added up, and with those of Node.js. */
export async function prometheusResponse(metrics: Metric[]): Promise<Response> {
  const own = AggregatorRegistry.aggregate([metrics.map((metric) => ({ ...metric, aggregator: "sum" }))]);
  return new Response(`${await own.metrics()}\n${await nodeMetrics.metrics()}`, {
    headers: { "content-type": own.contentType, "cache-control": "no-store" },
  });
}
