import { expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { expectInvalid } from "@/tests/api/helpers";
import { stillRunning } from "@/tests/harness/process-tree";
import { useProduct } from "@/tests/support";
import { BACKTRACKING, ENDLESS, endpointOn, HUGE_BUFFER, killSandboxes } from "./support";

const product = useProduct();

const transforming = (transformation, config) =>
  endpointOn(product, { config: { transformation, ...config } });
const preview = (transformation, fields) =>
  product.admin.transformations.preview({ transformation, ...fields });

async function transformationsOf(tenant) {
  const { key } = await product.admin.apiKeys.create({ name: "k", tenant: tenant.id, scopes: ["read"] });
  return product.clientFor(key).transformations;
}

test("the result is signed and sent in key order, with its numbers unchanged, as the preview showed", async () => {
  const expression = '{"n": data.n, "id": data.id, "price": data.price}';
  const { id, secret, tenant, receiver } = await transforming(expression);
  const events = await tenant.publishMany(40, (n) => ({
    data: new RawJson(`{"n": ${n}, "id": 820982911946154508, "price": 1.10}`),
    ordering_key: "k",
  }));
  const requests = await receiver.received(40);
  expect(requests.map((request) => request.verify(secret).n)).toEqual([...events.keys()]);
  expect(requests[0].body.toString()).toBe('{"n":0,"id":820982911946154508,"price":1.10}');
  expect((await preview(expression, { event_id: events[0].id })).body).toBe(requests[0].body.toString());

  await product.admin.endpoints.test({ id, data: { n: "é" } });
  expect(receiver.requests.at(-1).verify(secret)).toEqual({ n: "é" });
});

test("a failure dead-letters only its own delivery, does not affect the endpoint's health, and can be replayed", async () => {
  const expression = 'data.ok ? data : $error("Refused " & data.name)';
  const { id, tenant, receiver, configure } = await transforming(expression, {
    circuit_breaker: { failures: 1 },
  });
  const { deliveries, endpoints, events } = product.admin;
  const [bad] = await tenant.publishMany(3, (n) => ({
    data: { ok: n === 2, name: "Ada" },
    ordering_key: "k",
  }));
  const [good, second, first] = await tenant.settled();
  expect([good.status, receiver.requests.length]).toEqual(["delivered", 1]);
  expect(await deliveries.get({ id: first.id })).toMatchObject({
    status: "dead_lettered",
    failure_reason: "transformation_failed",
    cause: "transformation_error",
    attempts: [{ http_status: null, error: "The transformation failed in line 1: Refused Ada." }],
  });
  await expect(deliveries.body({ id: first.id })).rejects.toThrow(/no request body/);
  await tenant.publish({ data: { ok: false } });
  await tenant.settled();
  expect(await endpoints.get({ id })).toMatchObject({
    failing_since: null,
    last_failure: null,
    circuit_open_until: null,
  });
  expect((await endpoints.test({ id })).request_headers).toEqual({});

  await events.erasePayload({ id: bad.id });
  expect(JSON.stringify(await deliveries.get({ id: first.id }))).not.toContain("Ada");
  await configure({ transformation: "data.name" });
  await deliveries.replay({ id: second.id });
  expect((await receiver.received(2))[1].json).toBe("Ada");
});

test("runaway expressions fail with their error types, and other tenants' deliveries do not queue behind their backlogs", async () => {
  const [{ pid }] = product.hookhaul.workers;
  const otherTenant = await transforming('{"n": data}');
  const runaways = await Promise.all([ENDLESS, BACKTRACKING, HUGE_BUFFER].map((each) => transforming(each)));
  const deadLettersOf = ({ tenant }) => tenant.deliveries({ status: "dead_lettered" });
  await Promise.all(runaways.map(({ tenant }) => tenant.publishMany(25)));
  await expect
    .poll(() => Promise.all(runaways.map(async (runaway) => (await deadLettersOf(runaway)).at(-1)?.cause)), {
      timeout: 100_000,
    })
    .toEqual(["transformation_timeout", "transformation_timeout", "transformation_memory"]);

  const countDeadLetters = async () => (await Promise.all(runaways.map(deadLettersOf))).flat().length;
  const countBefore = await countDeadLetters();
  // In a shared queue, each of these deliveries would have waited for at least one runaway.
  for (let n = 0; n < 10; n++) expect((await otherTenant.deliver({ data: n })).json).toEqual({ n });
  expect((await countDeadLetters()) - countBefore).toBeLessThan(10);

  await Promise.all(runaways.map(({ id }) => product.admin.endpoints.delete({ id })));
  expect(runaways.flatMap(({ receiver }) => receiver.requests)).toEqual([]);
  expect([stillRunning([pid]), product.loggedErrors()]).toEqual([[pid], []]);
}, 120_000);

test("a killed sandbox uses no retry, and does not affect the endpoint's health", async () => {
  const { id, tenant, configure, receiver } = await transforming(ENDLESS, {
    retry_policy: { schedule_ms: [] },
  });
  await killSandboxes(product, tenant, () => tenant.publish());
  const [{ id: deliveryId }] = await tenant.deliveries();
  expect(await product.admin.deliveries.get({ id: deliveryId })).toMatchObject({
    status: "pending",
    attempts: [{ error_type: "transformation_unavailable" }],
  });
  expect((await product.admin.endpoints.get({ id })).failing_since).toBeNull();
  await configure({ transformation: "type" });
  await product.admin.deliveries.replay({ id: deliveryId });
  expect((await receiver.received(1))[0].json).toBe("order.created");
});

test("the preview has the same limits, and invalid expressions are rejected with the cause", async () => {
  const { tenant, configure } = await endpointOn(product);
  await expectInvalid(
    configure({ transformation: '{\n"a": }' }),
    "config.transformation",
    /JSONata in line 2/,
  );
  await expectInvalid(configure({ transformation: " " }), "config.transformation");
  await expectInvalid(configure({ transformation: { preset: "irc" } }), "config.transformation.preset");
  await expectInvalid(
    configure({ format: "raw", transformation: { preset: "slack" } }),
    "config.transformation",
    /Set format to "envelope"/,
  );
  const cases = [
    ["nothing.here", /no result/],
    ['{"f": function() { 1 }}', /contains a function/],
    ['$pad("", 70000)', /over 6\d,\d{3} bytes/],
    ["($f := function($n) { 1 + $f($n) }; $f(0))", /Stack overflow/],
    [`[$error("Early"), ${ENDLESS}]`, /1 s of processor time/],
    [HUGE_BUFFER, /256 MiB/],
  ];
  await Promise.all(
    cases.map(async ([transformation, error]) => {
      const transformations = await transformationsOf(await product.newTenant());
      expect(await transformations.preview({ transformation })).toMatchObject({
        body: null,
        error: expect.stringMatching(error),
      });
    }),
  );

  const transformations = await transformationsOf(tenant);
  const foreign = await (await product.newTenant()).publish();
  await expect(transformations.preview({ transformation: "$", event_id: foreign.id })).rejects.toMatchObject({
    status: 404,
  });
});

test.each(["slack", "discord", "teams"])(
  "the %s preset makes a short message of any data",
  async (preset) => {
    const textsIn = (value) =>
      typeof value === "object" ? Object.values(value).flatMap(textsIn) : [String(value)];
    for (const data of [null, "", [], { note: "``` @everyone <!channel>" }, "😀".repeat(50_000)]) {
      const { body, error } = await preview({ preset }, { type: "order.paid", data });
      expect(error).toBeNull();
      const texts = textsIn(JSON.parse(body));
      expect(texts).toContain("order.paid");
      expect(Math.max(...texts.map((text) => [...text].length))).toBeLessThan(
        preset === "slack" ? 3000 : 4096,
      );
      if (data?.note) expect(body).toContain("@everyone <!channel>");
    }
    const { config } = await transforming({ preset });
    expect(config.transformation).toContain("$string(data, true)");
  },
);

// Last, because the admins' later previews would wait in the low-priority sandbox.
test("an admin's save does not wait for a runaway expression that an admin previews", async () => {
  const { configure } = await transforming("$");
  const previews = [preview(ENDLESS), preview(ENDLESS)];
  await Promise.race(previews);
  const previewed = Promise.allSettled(previews).then(() => "previewed");
  const saved = configure({ transformation: "data" }).then(() => "saved");
  expect(await Promise.race([previewed, saved])).toBe("saved");
});
