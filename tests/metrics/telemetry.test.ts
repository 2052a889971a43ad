import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { uuidOf } from "@/lib/contract/ids";
import { deliveryTimeCounter } from "@/lib/pipeline/rollups/counts";
import { openTracer } from "@/lib/platform/telemetry/open-tracer";
import { newOutbox, newSource } from "@/tests/sources/support";
import { startReceiver, useProduct } from "@/tests/support";
import { nextSweeps, scrape, startCollector } from "./support";

const collector = await startCollector();
const product = useProduct({
  env: {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_BSP_SCHEDULE_DELAY: "50",
    OTEL_BSP_EXPORT_TIMEOUT: "600000",
    OTEL_EXPORTER_OTLP_TIMEOUT: "600000",
  },
});
const web = () => scrape(product, product.hookhaul.webs[0]);
const worker = () => scrape(product, product.hookhaul.workers[0]);
const ONE_RETRY = { retry_policy: { schedule_ms: [100] }, circuit_breaker: false };
const manual = readFileSync("docs/operations.md", "utf8");

describe("metrics", () => {
  test("need the metrics scope, on the web process and on workers", async () => {
    const { id } = await product.newTenant();
    const keyWith = async (tenant, ...scopes) =>
      (await product.admin.apiKeys.create({ name: "k", tenant, scopes })).key;
    const keys = [
      "",
      "wrong",
      await keyWith(null, "read", "manage"),
      await keyWith(id, "read"),
      await keyWith(null, "metrics"),
    ];
    for (const { url } of [product.hookhaul.webs[0], product.hookhaul.workers[0]]) {
      const responses = await Promise.all(
        keys.map((key) =>
          fetch(`${url}/metrics`, { headers: key ? { authorization: `Bearer ${key}` } : {} }),
        ),
      );
      expect(responses.map(({ status }) => status)).toEqual([401, 401, 403, 403, 200]);
      expect(responses[4].headers.get("content-type")).toMatch(/^text\/plain; version=0\.0\.4/);
    }
    expect((await web()).sum("hookhaul_api_errors_total", { outcome: "forbidden" })).toBe(2);
  });

  test("count each outcome and stage under the tenant's present tier, and name no tenant", async () => {
    const tenant = await product.newTenant({ tier: "before" });
    const receiver = await startReceiver(({ json }) => json.data);
    const endpoint = await tenant.endpoint(receiver, { config: ONE_RETRY });
    await tenant.publish({ data: 200 });
    await tenant.settled();
    await product.admin.tenants.update({ id: tenant.id, tier: "after" });
    await tenant.publishMany(4, (n) => ({ data: n === 0 ? 500 : 200, idempotency_key: `k${n}` }));
    await tenant.publish({ data: 200, idempotency_key: "k1" });
    await tenant.settled();
    await tenant.publish({ data: 410 });
    await tenant.settled();
    await tenant.publish({ data: 200 });
    await tenant.settled();

    // The worker counts an outcome only after its commit, which the API may have shown by then.
    await expect
      .poll(async () => (await worker()).sum("hookhaul_deliveries_total", { tier: "after" }))
      .toBeGreaterThanOrEqual(6);

    const [published, sent] = [await web(), await worker()];
    const outcomes = ({ samples }, name, tier = "after") =>
      Object.fromEntries(
        samples
          .filter((sample) => sample.name === name && sample.labels.tier === tier && sample.value > 0)
          .map(({ labels, value }) => [labels.outcome ?? labels.stage, value]),
      );
    expect(outcomes(sent, "hookhaul_attempts_total", "before")).toEqual({ succeeded: 1 });
    expect(outcomes(published, "hookhaul_events_total")).toEqual({ accepted: 6, duplicate: 1 });
    expect(outcomes(sent, "hookhaul_attempts_total")).toEqual({ succeeded: 3, http_status: 3 });
    expect(outcomes(sent, "hookhaul_deliveries_total")).toEqual({ delivered: 3, dead_lettered: 3 });
    expect(outcomes(published, "hookhaul_stage_seconds_count")).toEqual({ publish: 7 });
    expect(outcomes(sent, "hookhaul_stage_seconds_count")).toMatchObject({
      queue: 6,
      request: 6,
      record: 6,
      total: 3,
    });
    expect(outcomes(sent, "hookhaul_stage_seconds_count", "before").connect).toBe(1);

    const { attempts } = await product.admin.deliveries.get({ id: (await tenant.deliveries()).at(-1).id });
    const seconds = attempts[0].duration_ms / 1000;
    const request = sent.samples.filter(
      ({ labels }) => labels.stage === "request" && labels.tier === "before",
    );
    expect(request.find(({ name }) => name.endsWith("_sum")).value).toBeCloseTo(seconds, 2);
    for (const { labels, value } of request.filter(({ labels }) => labels.le)) {
      const bound = labels.le === "+Inf" ? Infinity : Number(labels.le);
      if (Math.abs(bound - seconds) > 0.001) expect(value, labels.le).toBe(Number(seconds <= bound));
    }
    for (const { text } of [published, sent])
      expect(text).not.toMatch(new RegExp(`${tenant.id}|${endpoint.id.slice(3)}`));
  });

  test("a pulled delivery counts where it is acknowledged", async () => {
    const tenant = await product.newTenant({ tier: "pulled" });
    const { id } = await tenant.endpoint({}, { kind: "pull" });
    await tenant.publish();
    const { data } = await product.admin.endpoints.pull({ id });
    await product.admin.endpoints.ack({ id, delivery_ids: [data[0].delivery_id] });
    expect((await web()).sum("hookhaul_deliveries_total", { outcome: "delivered", tier: "pulled" })).toBe(1);
  });

  test("the oldest due delivery and late tenants count only Hookhaul's own delay", async () => {
    const receiver = await startReceiver();
    async function waiting(minutes, tier, fields, pool = "empty") {
      const tenant = await product.newTenant({ pool, tier });
      const { id } = await tenant.endpoint(receiver, fields);
      await tenant.publishMany(2);
      await product.sql(
        "UPDATE pending_deliveries SET due_at = now() - $1 * interval '1 min' WHERE endpoint_id = $2",
        [minutes, uuidOf(id)],
      );
    }
    await product.admin.pools.put({ name: "empty", fallback: null });
    await product.admin.pools.put({ name: "batched", fallback: null });
    await nextSweeps(product);
    await Promise.all([
      waiting(10, "stuck"),
      waiting(60, "paused", { paused: true }),
      waiting(60, "pulling", { kind: "pull", url: undefined }),
      waiting(0.51, "batched", { config: { batch: { wait_ms: 60_000 } } }, "batched"),
    ]);

    for (const process of [web, worker]) {
      await expect
        .poll(async () => (await process()).sum("hookhaul_oldest_due_seconds"))
        .toBeGreaterThanOrEqual(600);
      const { sum } = await process();
      expect(sum("hookhaul_oldest_due_seconds", { pool: "empty" })).toBeLessThan(900);
      expect(sum("hookhaul_oldest_due_seconds", { pool: "default" })).toBe(0);
      expect(sum("hookhaul_oldest_due_seconds", { pool: "batched" })).toBeLessThan(30);
    }
    const gauges = async () => {
      const { sum } = await web();
      return {
        backlog: [sum("hookhaul_backlog", { tier: "stuck" }), sum("hookhaul_backlog", { tier: "paused" })],
        late: [sum("hookhaul_tenants_late"), sum("hookhaul_tenants_late", { tier: "stuck" })],
        activeWithFailures: sum("hookhaul_tenants_active", { tier: "after" }),
        pool: [
          sum("hookhaul_pool_workers", { pool: "empty" }),
          sum("hookhaul_pool_tenants", { pool: "empty" }),
        ],
      };
    };
    await expect.poll(gauges).toEqual({ backlog: [2, 2], late: [1, 1], activeWithFailures: 1, pool: [0, 3] });
  });

  test("a tenant is late when Hookhaul has missed more than one delivery in a thousand", async () => {
    for (const own_misses of [1, 2]) {
      const { id } = await product.newTenant({ tier: `missed${own_misses}` });
      await product.sql(
        "INSERT INTO tenant_rollups SELECT date_trunc('minute', now()), id, 'minute', $2 FROM tenants WHERE external_id = $1",
        [id, { own_misses, [deliveryTimeCounter(100)]: 900, [deliveryTimeCounter(60_000)]: 100 }],
      );
    }
    await expect.poll(async () => (await web()).sum("hookhaul_tenants_late", { tier: "missed2" })).toBe(1);
    const { sum } = await web();
    expect(sum("hookhaul_tenants_active", { tier: "missed1" })).toBe(1);
    expect(sum("hookhaul_tenants_late", { tier: "missed1" })).toBeUndefined();
  });

  test("the dashboard, the alerts and the manual name the series that there are", async () => {
    await newSource(product, (await newOutbox()).settings);
    await expect.poll(async () => (await web()).sum("hookhaul_source_lag_seconds")).toBe(0);
    const samples = [...(await web()).samples, ...(await worker()).samples];
    const { panels, templating } = JSON.parse(readFileSync("deploy/monitoring/dashboard.json", "utf8"));
    const { rules } = parse(readFileSync("deploy/monitoring/alerts.yaml", "utf8")).groups[0];
    const queries = [...panels.flatMap(({ targets }) => targets), ...rules].map(({ expr }) => expr);

    for (const query of [...queries, templating.list[1].query]) {
      const selectors = [...query.matchAll(/\b((?:hookhaul|process|nodejs)_\w+)(?:\{(.*?)\})?/g)];
      expect(selectors, query).not.toEqual([]);
      const grouped = [...query.matchAll(/by \((.*?)\)/g)].flatMap(([, labels]) => labels.split(", "));
      for (const [, name, matchers = ""] of selectors) {
        const wanted = [...matchers.matchAll(/(\w+)(=~|!?=)"(.*?)"/g)];
        const fits = ({ labels }) =>
          wanted.every(([, label, how, value]) => (how === "=~" ? label in labels : labels[label] === value));
        const found = samples.find((sample) => sample.name === name && fits(sample));
        expect(found, query).toBeDefined();
        if (selectors.length === 1)
          expect(Object.keys(found.labels), query).toEqual(expect.arrayContaining(grouped));
      }
    }

    const served = samples
      .map(({ name }) => name.replace(/_(bucket|sum|count)$/, ""))
      .filter((name) => /^hookhaul_/.test(name));
    const listed = [...manual.matchAll(/^\| `(hookhaul_\w+)`/gm)].map(([, name]) => name);
    expect(new Set(listed)).toEqual(new Set(served));
    expect([...manual.matchAll(/^### (Hookhaul\w+)$/gm)].map(([, name]) => name)).toEqual(
      rules.map(({ alert }) => alert),
    );
    for (const { alert, annotations } of rules)
      expect(annotations.runbook).toBe(`docs/operations.md#${alert.toLowerCase()}`);
  });

  test("a tier for each tenant does not create series for each", async () => {
    // A separate copy of the module, because other test files share its set of tiers.
    const { meterOf } = await import("@/lib/pipeline/telemetry/meters?isolated");
    const labels = new Set(Array.from({ length: 500 }, (_, n) => meterOf(`tier${n}`).tier));
    expect(labels.add(meterOf("standard").tier).size).toBe(21);
    expect([meterOf("tier0").tier, meterOf("tier499").tier]).toEqual(["tier0", "other"]);
  });
});

describe("traces", () => {
  const spansOf = (event) =>
    collector.spans.filter(({ attributes }) => attributes["hookhaul.event_id"] === event.id);
  const newParent = (flags) =>
    `00-${randomBytes(16).toString("hex")}-${randomBytes(8).toString("hex")}-${flags}`;
  const publish = async (tenant, traceparent) => {
    const body = { tenant: tenant.id, type: "a", data: 1 };
    return (await product.request("POST", "/v1/events", { body, headers: traceparent && { traceparent } }))
      .json;
  };

  test("run from the publisher through each attempt to the receiver, unless the publisher's is not sampled", async () => {
    const tenant = await product.newTenant();
    const receiver = await startReceiver(({ attempt }) => (attempt === 1 ? 500 : 200));
    await tenant.endpoint(receiver, { url: `${receiver.url}?token=private`, config: ONE_RETRY });
    const unsampled = await publish(tenant, newParent("00"));
    await tenant.settled();

    for (const parent of [newParent("01"), undefined]) {
      const event = await publish(tenant, parent);
      await expect.poll(() => spansOf(event).length).toBe(3);
      const published = spansOf(event).find(({ name }) => name === "publish");
      const attempts = spansOf(event).filter(({ name }) => name === "attempt");
      const { traceId, spanId, parentSpanId } = published;
      expect(parentSpanId && `00-${traceId}-${parentSpanId}-01`).toBe(parent);
      expect(published).toMatchObject({
        service: "hookhaul-web",
        attributes: { "hookhaul.tenant": tenant.id },
      });
      const child = { service: "hookhaul-worker", traceId, parentSpanId: spanId };
      expect(attempts).toMatchObject([
        {
          ...child,
          status: { code: 2 },
          attributes: { "http.response.status_code": 500, "error.type": "http_status" },
        },
        {
          ...child,
          status: { code: 0 },
          attributes: { "http.response.status_code": 200, "hookhaul.attempt": 2 },
        },
      ]);
      expect(
        receiver.requests.filter(({ id }) => id === event.id).map(({ headers }) => headers.traceparent),
      ).toEqual(attempts.map((attempt) => `00-${traceId}-${attempt.spanId}-01`));
    }
    expect(spansOf(unsampled)).toEqual([]);
    expect(receiver.requests[0].headers.traceparent).toMatch(/-00$/);
    expect(JSON.stringify(collector.spans)).not.toContain("private");
  });

  test("each event of a batched request has its attempt", async () => {
    const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
    await tenant.endpoint(receiver, { config: { batch: { max_events: 3 } } });
    const events = await tenant.publishMany(3);
    await expect.poll(() => events.map((event) => spansOf(event).length)).toEqual([2, 2, 2]);
    expect(receiver.requests).toHaveLength(1);
  });

  function tracerWith(variables) {
    for (const name of Object.keys(process.env)) if (name.startsWith("OTEL_")) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    return openTracer("web", console);
  }

  test("go as protobuf by default, and what waits is sent at the stop", async () => {
    const tracer = await tracerWith({
      OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
      OTEL_SERVICE_NAME: "renamed",
    });
    const spanId = randomBytes(8);
    tracer.start({ name: "attempt", kind: "CLIENT", attributes: {}, spanId: spanId.toString("hex") }).end();
    await tracer.close();
    expect(collector.protobuf.map((body) => body.includes(spanId) && body.includes("renamed"))).toEqual([
      true,
    ]);
  });

  test("are off until they are configured, and a setting that would be ignored stops the start", async () => {
    const on = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url };
    for (const off of [
      {},
      { OTEL_SERVICE_NAME: "" },
      { ...on, OTEL_SDK_DISABLED: "true" },
      { ...on, OTEL_TRACES_EXPORTER: "none" },
    ]) {
      expect(await tracerWith(off)).toBeUndefined();
    }
    const bad = {
      OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "collector:4318",
      OTEL_TRACES_EXPORTER: "zipkin",
    };
    for (const [name, value] of Object.entries(bad)) {
      await expect(tracerWith({ ...on, [name]: value })).rejects.toThrow(`Bad setting ${name}`);
    }
  });

  test("a collector that never responds delays no delivery", async () => {
    const [tenant, receiver] = [await product.newTenant(), await startReceiver()];
    await tenant.endpoint(receiver);
    collector.hangs = true;
    await tenant.publish();
    await expect.poll(() => collector.hung).toBeGreaterThanOrEqual(2);
    await tenant.publishMany(100);
    expect((await tenant.settled()).map(({ status }) => status)).toEqual(Array(101).fill("delivered"));
    // Both processes are still in their first export, so nothing waited for that to end.
    expect(collector.hung).toBe(2);
    expect(product.loggedErrors()).toEqual([]);
  });
});
