import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, expect } from "vitest";

/** Every sample of a process, and the sum of those that have a name and labels. */
export async function scrape(product, { url }) {
  const response = await fetch(`${url}/metrics`, {
    headers: { authorization: `Bearer ${product.hookhaul.adminKey}` },
  });
  const text = await response.text();
  const samples = [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = "", value]) => ({
    name,
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map((pair) => pair.slice(1))),
    value: Number(value),
  }));
  function sum(name, labels = {}) {
    const found = samples.filter(
      (sample) =>
        sample.name === name && Object.entries(labels).every(([key, value]) => sample.labels[key] === value),
    );
    return found.length > 0 ? found.reduce((total, { value }) => total + value, 0) : undefined;
  }
  return { text, samples, sum };
}

/** Waits until each worker has made a whole sweep that began after now, and so knows of every change to the pools. */
export async function nextSweeps(product, workers = product.hookhaul.workers) {
  async function sweepAfter(worker, time) {
    const endedAt = async () =>
      Date.now() - 1000 * (await scrape(product, worker)).sum("hookhaul_sweep_age_seconds");
    await expect.poll(endedAt, { interval: 200 }).toBeGreaterThan(time);
  }
  // The first to end may have begun earlier.
  for (let round = 0; round < 2; round++) {
    const now = Date.now();
    await Promise.all(workers.map((worker) => sweepAfter(worker, now)));
  }
}

/** An OTLP/HTTP receiver on loopback, for a whole test file. While `hangs` is set, it never responds. */
export async function startCollector() {
  const collector = { url: "", hangs: false, hung: 0, spans: [], protobuf: [] };
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body || request.url !== "/v1/traces") return void response.writeHead(404).end();
    if (collector.hangs) return void collector.hung++;
    if (request.headers["content-type"] === "application/x-protobuf") collector.protobuf.push(body);
    else collector.spans.push(...JSON.parse(body).resourceSpans.flatMap(spansOf));
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  afterAll(() => void server.close().closeAllConnections());
  return Object.assign(collector, { url: `http://127.0.0.1:${server.address().port}` });
}

const plain = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

const spansOf = ({ resource, scopeSpans }) =>
  scopeSpans
    .flatMap(({ spans }) => spans)
    .map((span) => ({
      ...span,
      attributes: plain(span.attributes),
      service: plain(resource.attributes)["service.name"],
    }));
