import { expect, test } from "vitest";
import { RawJson } from "@/sdk";
import { startReceiver, useSharedProduct } from "@/tests/support";
import { waitForTask, LONG_AGO, ONE_ATTEMPT, seedHistory, tenantClient } from "@/tests/support/history";

const product = useSharedProduct();

async function setUp(answer) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(answer)]);
  const endpoint = await tenant.endpoint(receiver, { config: ONE_ATTEMPT });
  const client = await tenantClient(product, tenant);
  const counts = async (query) =>
    (await client.deadLetters.causes(query)).data.map(({ cause, count }) => [cause, count]);
  return { tenant, receiver, endpoint, client, counts };
}

test("dead letters are counted, listed and replayed by their cause", async () => {
  const { tenant, receiver, endpoint, client, counts } = await setUp(({ json }, response) =>
    json.data === "reset" ? void response.destroy() : json.data,
  );
  const answers = [503, 503, 503, "reset", "reset", 200];
  await tenant.publishMany(answers.length, (n) => ({ data: answers[n] }));
  await tenant.settled();
  const since = new Date().toISOString();
  await tenant.publish({ data: 410 });
  await tenant.settled();
  await tenant.publish();
  const [last, gone] = await tenant.settled();

  expect(await counts()).toEqual([
    ["http_503", 3],
    ["connection_reset", 2],
    ["endpoint_disabled", 1],
    ["http_410", 1],
  ]);
  expect(await client.deadLetters.causes({ since, endpoint_id: endpoint.id })).toEqual({
    complete: true,
    data: [last, gone].map(({ cause, created_at }) => ({
      cause,
      count: 1,
      oldest_at: created_at,
      newest_at: created_at,
    })),
  });
  const resets = await tenant.deliveries({ status: "dead_lettered", cause: "connection_reset" });
  expect(resets.map(({ cause }) => cause)).toEqual(["connection_reset", "connection_reset"]);
  expect(
    await tenant.deliveries({ status: "dead_lettered", cause: "http_503", event_id: last.event_id }),
  ).toEqual([]);
  await expect(tenant.deliveries({ cause: "timeout" })).rejects.toThrow("Add status=dead_lettered");

  receiver.answer = () => 200;
  await client.endpoints.resume({ id: endpoint.id });
  const replay = await waitForTask(
    product,
    await client.replays.create({ since: LONG_AGO, cause: "http_503" }),
  );
  expect(replay).toMatchObject({ cause: "http_503", total: 3, queued: 3 });
  expect((await counts()).map(([cause]) => cause)).toEqual([
    "connection_reset",
    "endpoint_disabled",
    "http_410",
  ]);
});

test("a selection is one bulk replay, and cannot include another tenant's dead letters", async () => {
  const [mine, theirs] = await Promise.all([setUp(), setUp()]);
  await seedHistory(product, mine.endpoint, { count: 100 });
  await seedHistory(product, theirs.endpoint, { count: 1 });
  const chosen = (await mine.tenant.deliveries()).slice(10, 90);
  const delivery_ids = [...chosen, ...(await theirs.tenant.deliveries())].map(({ id }) => id);

  const replay = await waitForTask(
    product,
    await mine.client.replays.create({ since: LONG_AGO, delivery_ids }),
  );
  expect(replay).toMatchObject({ delivery_ids, total: 80, queued: 80 });
  await mine.tenant.settled();
  expect(mine.receiver.requests.map(({ id }) => id).sort()).toEqual(
    chosen.map(({ event_id }) => event_id).sort(),
  );
  expect(await theirs.counts()).toEqual([["http_500", 1]]);
  expect(await mine.counts()).toEqual([["http_500", 20]]);
  expect((await mine.client.deadLetters.export()).data).toHaveLength(20);
  for (const read of [mine.client.deadLetters.causes, mine.client.deadLetters.export]) {
    await expect(read({ tenant: theirs.tenant.id })).rejects.toMatchObject({ status: 404 });
  }
  expect(await mine.counts({ endpoint_id: theirs.endpoint.id })).toEqual([]);
  expect((await mine.client.deadLetters.export({ endpoint_id: theirs.endpoint.id })).data).toEqual([]);
  await expect(
    mine.client.replays.create({ since: LONG_AGO, delivery_ids, include: ["delivered"] }),
  ).rejects.toMatchObject({ errors: [{ field: "include" }] });
});

test("an export has each payload once, in pages of bounded size, and nothing that was erased", async () => {
  const { tenant, client } = await setUp(() => ({ status: 500, body: "Out of order" }));
  const erased = await tenant.publish();
  const payloads = Array.from(
    { length: 7 },
    (_, n) => `[ 900719925474099312${n}, "é${"x".repeat(900_000)}" ]`,
  );
  await tenant.publishMany(payloads.length, (n) => ({ data: new RawJson(payloads[n]) }));
  await tenant.settled();
  await client.events.erasePayload({ id: erased.id });

  const first = await client.deadLetters.export();
  const second = await client.deadLetters.export({ cursor: first.next_cursor });
  expect([first.data.length, second.next_cursor]).toEqual([5, null]);
  expect([...first.data, ...second.data].map(({ payload }) => payload).reverse()).toEqual([...payloads]);
  expect(first.data[0]).toMatchObject({ cause: "http_500", http_status: 500, response_body: "Out of order" });
  expect(second.data.map(({ event_id }) => event_id)).not.toContain(erased.id);
  expect((await client.deadLetters.export({ cause: "timeout" })).data).toEqual([]);
});

test("a delivery's body and an event's metadata read back as they were sent", async () => {
  const { tenant, receiver, client } = await setUp();
  const exact = new RawJson('{ "n": 9007199254740993123,\r\n"é": 1.50 }');
  const event = await tenant.publish({
    data: exact,
    metadata: exact,
    ordering_key: "k",
    idempotency_key: "i",
    version: "2",
    source: "s",
  });
  const [{ id }] = await tenant.settled();

  expect((await client.deliveries.body({ id })).text).toBe(receiver.requests[0].body.toString());
  expect((await client.events.metadata({ id: event.id })).text).toBe(exact.text);
  await client.events.erasePayload({ id: event.id });
  await expect(client.deliveries.body({ id })).rejects.toThrow("was erased");
  expect((await client.events.metadata({ id: event.id })).text).toBe("null");
});

test("one search finds a tenant's events by id, either key or tag", async () => {
  const [{ tenant, client }, other] = await Promise.all([setUp(), product.newTenant()]);
  const fields = [{ idempotency_key: "x" }, { ordering_key: "x" }, { tags: ["a", "x"] }, { tags: ["xx"] }];
  const ids = (await tenant.publishMany(4, (n) => fields[n])).map(({ id }) => id);
  const foreign = await other.publish({ tags: ["x"] });
  const found = async (search) => (await client.events.list({ search })).data.map(({ id }) => id).reverse();

  expect(await found("x")).toEqual(ids.slice(0, 3));
  expect(await found(ids[3])).toEqual([ids[3]]);
  expect(await found(foreign.id)).toEqual([]);
});
