import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join, resolve } from "node:path";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { createTemporaryFolder } from "@/cli/launcher/servers/temporary-folder";
import { nodeForKafka, startKafka } from "@/tests/harness/kafka";
import { cleanEnvironment } from "@/tests/harness/processes";
import { issue } from "@/tests/http-client/certificates";
import { startProduct, useProduct } from "@/tests/support";
import { stageFor } from "./support";

const node = nodeForKafka();

/** The workers run from a copy of the bundle that has no Kafka package beside it, as in the image. */
const copy = await createTemporaryFolder("test");
for (const path of ["dist", "prisma", "package.json"]) cpSync(path, join(copy, path), { recursive: true });
mkdirSync(join(copy, "node_modules"));
symlinkSync(resolve("node_modules/piscina"), join(copy, "node_modules/piscina"));

const product = useProduct({ node, workerBundle: join(copy, "dist/worker.js") });
let kafka;
beforeAll(async () => void (kafka = await startKafka()));
afterAll(async () => {
  await kafka?.stop();
  rmSync(copy, { recursive: true });
});

/** The source, its topic and its group have one name. */
async function topicFor(on = product, partitions = 1) {
  const stage = await stageFor(on, (name) => ({
    kind: "kafka",
    brokers: [kafka.broker],
    topics: [name],
    group_id: name,
  }));
  await kafka.createTopic(stage.name, partitions);
  const send = (values, options) =>
    kafka.send(
      stage.name,
      values.map((data) => ({ value: stage.body(data) })),
      options,
    );
  return { ...stage, send };
}

test("records become events with their bytes, keys and CloudEvents headers, and bad ones are rejected", async () => {
  const { name, tenant, receiver, body, save, events, rejected, expectSource } = await topicFor();
  const exact = '{ "amount": 12345678901234567890.10 }';
  const cloudEvent = (id) => ({
    ce_specversion: "1.0",
    ce_id: id,
    ce_source: "/shop",
    ce_type: "order.paid",
    ce_tenant: tenant.id,
  });
  await kafka.send(name, [
    { key: "order-1", value: body(0).replace("0}", `${exact}}`) },
    { key: "order-1", value: null },
    { key: "order-1", value: "{not json" },
    { key: "order-1", value: body(1, { ordering_key: "own" }) },
    { key: { hex: "00ff" }, value: body(2), headers: { empty: null } },
    {
      key: "order-1",
      value: '{"paid":true}',
      headers: { ...cloudEvent("a"), "Content-Type": "application/json" },
    },
    { value: null, headers: cloudEvent("b") },
  ]);
  await save();

  await expectSource({ status: "running", accepted: 5, rejected: 1, lag: 0 });
  expect((await events()).map(({ type, ordering_key }) => [type, ordering_key])).toEqual([
    ["order.created", "order-1"],
    ["order.created", "own"],
    ["order.created", "00ff"],
    ["order.paid", "order-1"],
    ["order.paid", null],
  ]);
  const bodies = (await receiver.received(5)).map((request) => String(request.body));
  for (const data of [exact, '{"paid":true}'])
    expect(bodies).toContainEqual(expect.stringContaining(`"data":${data}`));
  expect(await rejected()).toMatchObject([{ reason: "invalid_json", body: "{not json" }]);
  await expect.poll(() => kafka.groupOffsets(name)).toEqual({ [`${name}-0`]: 7 });
});

test("a map can read the key and the topic, and the key need not order events", async () => {
  const { name, tenant, save, events, expectData } = await topicFor();
  await save({
    key_as_ordering_key: false,
    map: { tenant: { header: "kafka_key" }, type: { header: "kafka_topic" } },
  });
  await kafka.send(name, [{ key: tenant.id, value: '{"id":7}' }]);
  await expectData([{ id: 7 }]);
  expect(await events()).toMatchObject([{ type: name, ordering_key: null }]);
});

test("only committed transactions are read", async () => {
  const { save, send, expectData, expectSource } = await topicFor();
  const ends = ["commit", "abort", "commit", "abort", "commit"];
  for (const [n, transaction] of ends.entries()) await send([n], { transaction });
  await save();
  await expectData([0, 2, 4]);

  // Again while the worker reads, so that the transactions span fetches.
  for (const [n, transaction] of ends.entries()) {
    await send([10 + n], { transaction: "open" });
    await send([20 + n], { transaction });
  }
  await expectData([0, 2, 4, 10, 20, 12, 22, 14, 24]);
  await expectSource({ lag: 0, accepted: 9, rejected: 0 });
});

test("all four codecs are read, and so is a record that is larger than a fetch", async () => {
  const { name, save, send, rejected, expectData } = await topicFor();
  await save();
  await send(["x".repeat(7_000_000)]);
  const expected = [];
  for (const compression of ["gzip", "snappy", "lz4", "zstd"]) {
    // More than one block of the codec's framing.
    const values = Array.from({ length: 10 }, (_, n) => `${compression} ${n} `.repeat(2000));
    await send(values, { compression });
    expected.push(...values);
  }
  await expectData(expected);
  expect(await rejected()).toMatchObject([{ reason: "too_large", headers: { kafka_topic: name } }]);
});

test("`latest` begins where the topic ended when the source was saved, and a new partition or topic is read whole", async () => {
  const { name, body, save, send, expectData, expectSource } = await topicFor();
  await send(["before"]);
  await save({ start: "latest" });
  await send(["after"]);
  await expectData(["after"]);

  await kafka.addPartitions(name, 2);
  await kafka.send(name, [{ partition: 1, value: body("new partition") }]);
  await expectData(["after", "new partition"]);

  await kafka.deleteTopic(name);
  await expectSource({ status: "failing", error: expect.stringContaining(`"${name}" does not exist`) });
  await kafka.createTopic(name);
  await send([0, 1, 2]);
  await expectData(["after", "new partition", 0, 1, 2]);
  await expectSource({ status: "running", lag: 0 });
});

test("a missing topic is named, and does not stop the other topics", async () => {
  const { name, body, save, send, refusal, expectData, expectSource } = await topicFor();
  const other = `a-${name}`;
  const [topics, missing] = [[other, name], `"${other}" does not exist`];
  expect(await refusal({ topics })).toContain(missing);
  await kafka.createTopic(other);
  await save({ topics });
  await send([0]);
  await expectData([0]);

  await kafka.deleteTopic(other);
  await expectSource({ status: "failing" });
  await send([1]);
  await expectData([0, 1]);
  await expectSource({ status: "failing", error: expect.stringContaining(missing), lag: 0 });

  await kafka.createTopic(other);
  await kafka.send(other, [{ value: body(2) }]);
  await expectData([0, 1, 2]);
  await expectSource({ status: "running" });
});

test("a topic that is made again at once is not taken for duplicates", async () => {
  const { name, save, send, expectData } = await topicFor();
  await save();
  await send([0, 1]);
  await expectData([0, 1]);
  await kafka.deleteTopic(name);
  await kafka.createTopic(name);
  await send([0, 1, 2]);
  await expectData([0, 1, 0, 1, 2]);
});

test("lost group offsets publish nothing twice, and records that retention removed are passed over", async () => {
  const { name, tenant, save, send, pause, resume, expectData, expectSource } = await topicFor();
  await save();
  await send([0, 1]);
  await expectData([0, 1]);
  await pause();
  await expect.poll(() => kafka.partitionsByMember(name)).toEqual([]);
  await kafka.deleteGroup(name);
  // Without its idempotency keys, a record that is read again would become a second event.
  await product.sql(
    "DELETE FROM event_keys WHERE tenant_id IN (SELECT id FROM tenants WHERE external_id = $1)",
    [tenant.id],
  );
  await send([2]);
  await expectSource({ status: "paused", lag: 1 });
  await resume();
  await expectData([0, 1, 2]);

  await pause();
  await expect.poll(() => kafka.partitionsByMember(name)).toEqual([]);
  await send([3, 4, 5]);
  await expectSource({ lag: 3 });
  await kafka.deleteRecords(name, 5);
  await expectSource({ lag: 1 });
  await resume();
  await expectData([0, 1, 2, 5]);
  expect(product.hookhaul.logs()).toContain("Kafka no longer has the next record");
});

test("a source continues from the offsets of a group that another consumer left", async () => {
  const { name, save, send, expectData } = await topicFor();
  await send([0, 1, 2]);
  await kafka.setGroupOffset(name, name, 2);
  await save();
  await expectData([2]);
});

test("two sources in one group each read their own topic", async () => {
  const stages = [await topicFor(), await topicFor()];
  for (const { save } of stages) await save({ group_id: stages[0].name });
  await expect.poll(() => kafka.partitionsByMember(stages[0].name).catch(() => [])).toEqual([1, 1]);
  for (const { name, send } of stages) await send([name]);
  for (const { name, expectData } of stages) await expectData([name]);
});

test.each(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])("SASL %s works over TLS", async (mechanism) => {
  const { save, send, refusal, expectData } = await topicFor();
  const secured = (fields) => ({
    brokers: [kafka.addressOf("SASL_SSL")],
    tls_ca: kafka.ca.cert,
    sasl: { mechanism, ...kafka.user, ...fields },
  });
  expect(await refusal(secured({ password: "wrong" }))).toContain("Kafka rejected the credentials");
  expect((await save(secured())).sasl.password).not.toBe(kafka.user.password);
  await send([1]);
  await expectData([1]);

  const { password: mask } = (await save(secured())).sasl;
  await save(secured({ password: mask }));
  expect(await refusal({ ...secured({ password: mask }), tls_ca: undefined, tls: false })).toContain(
    "Give the credential again",
  );
  expect(product.hookhaul.logs()).not.toContain(kafka.user.password);
});

test("a client certificate is presented", async () => {
  const { save, send, expectData } = await topicFor();
  const { cert, key } = await issue({ issuer: kafka.ca, names: ["hookhaul"] });
  const saved = await save({
    brokers: [kafka.addressOf("MUTUAL")],
    tls_ca: kafka.ca.cert,
    tls_cert: cert,
    tls_key: key,
  });
  expect(saved.tls_key).not.toContain("PRIVATE KEY");
  await send([1]);
  await expectData([1]);
});

test("saving names what is wrong", async () => {
  const { refusal } = await topicFor();
  const [sasl, tls_ca] = [{ mechanism: "PLAIN", ...kafka.user }, kafka.ca.cert];
  const on = (listener) => ({ brokers: [kafka.addressOf(listener)] });
  const [closed, other, stranger] = [`127.0.0.1:${await findFreePort()}`, await issue(), await issue()];
  for (const [fields, words] of [
    [{ topics: ["missing"] }, 'The topic "missing" does not exist'],
    [{ brokers: [closed] }, `Cannot connect to the Kafka broker at ${closed} (ECONNREFUSED). Check brokers`],
    [on("PROXIED"), "advertised.listeners"],
    [{ brokers: ["127.0.0.1:99999"] }, "one host and its port"],
    [{ brokers: [new URL(product.hookhaul.url).host] }, "Kafka port"],
    [{ tls: true }, "does not use TLS"],
    [{ sasl, tls: false }, "does not use SASL"],
    [on("SASL_SSL"), "requires TLS"],
    [{ ...on("SASL_SSL"), tls_ca }, "or SASL"],
    [{ ...on("SASL_SSL"), sasl }, "certificate was not accepted"],
    [{ ...on("MUTUAL"), tls_ca }, "client certificate"],
    [{ tls_ca: "/etc/ssl/ca.pem" }, "tls_ca: The text has no BEGIN line"],
    [{ tls_ca, tls: false }, "Certificates need TLS"],
    [{ tls_cert: other.cert }, "Give both"],
    [{ tls_cert: other.cert, tls_key: stranger.key }, "does not belong"],
  ]) {
    expect.soft(await refusal(fields)).toContain(words);
  }
});

test("the client does not connect to an address that the guard refuses, by number or by name", async () => {
  const seen = [];
  const server = createServer((socket) => void seen.push(socket.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const script = `
    import { isIP } from "node:net";
    import { Connection } from "@platformatic/kafka";
    import { guardConnections } from "./lib/features/sources/kafka/guard-connections.ts";
    guardConnections((host) => { if (isIP(host)) throw new Error("refused"); });
    for (const host of ["127.0.0.1", "localhost"]) for (const tls of [undefined, {}]) {
      await new Connection("test", { tls }).connect(host, ${server.address().port}).catch((error) => console.log(error.cause.message));
    }`;
  const { stdout } = await promisify(execFile)(node, ["--input-type=module", "--eval", script], {
    env: cleanEnvironment(),
  });
  expect(stdout).toBe("refused\n".repeat(4));
  expect(seen).toEqual([]);
});

test("a worker stops fetching while Postgres holds up its publish", async () => {
  const { name, body, save, send, expectData, expectSource } = await topicFor();
  let fetchedBytes = 0;
  const proxy = createServer((client) => {
    const broker = connect(kafka.portOf("PROXIED"), "127.0.0.1");
    pipeline(client, broker, client, () => {});
    broker.on("data", (chunk) => (fetchedBytes += chunk.length));
  });
  await once(proxy.listen(kafka.proxyPort, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  await save({ brokers: [kafka.addressOf("PROXIED")] });
  await send([0]);
  await expectData([0]);

  const blocker = new pg.Client(product.hookhaul.databaseUrl);
  await blocker.connect();
  await blocker.query("BEGIN; LOCK events IN SHARE MODE");
  try {
    await kafka.send(
      name,
      Array.from({ length: 200 }, () => ({ value: body("x".repeat(100_000)) })),
    );
    await expectSource({ lag: 200 });
    await send([1]);
    await expectSource({ lag: 201 });
    expect(fetchedBytes).toBeLessThan(4_000_000);
  } finally {
    await blocker.end();
  }
  await expectSource({ lag: 0, accepted: 202 });
  expect(fetchedBytes).toBeGreaterThan(20_000_000);
});

test("workers share the partitions, hand them over, and outlast a crash of the broker", async () => {
  const own = await startProduct({ node, workers: 2 });
  const { name, body, save, expectData, expectSource } = await topicFor(own, 4);
  const sent = [];
  const sendToAll = async () => {
    const records = [0, 1, 2, 3].map((partition) => ({ partition, value: body(sent.push(sent.length) - 1) }));
    await kafka.send(name, records);
    await expectData(sent);
  };
  await save();
  await expect.poll(() => kafka.partitionsByMember(name).catch(() => [])).toEqual([2, 2]);
  await sendToAll();

  await kafka.interrupt(() => expectSource({ status: "failing", error: expect.stringContaining("broker") }));
  await sendToAll();
  await expectSource({ status: "running" });

  expect(await own.hookhaul.workers[0].stop()).toMatchObject({ code: 0 });
  await sendToAll();
  expect(own.loggedErrors()).toEqual([]);
});

const isOldNode = process.versions.node.localeCompare("22.22", "en", { numeric: true }) < 0;

test.runIf(isOldNode)("an older Node.js says that it cannot save or read a Kafka source", async () => {
  const own = await startProduct({ node, workers: 0 });
  const { name, save, expectSource } = await topicFor(own);
  const saved = await save();
  const [web] = await Promise.all([
    own.hookhaul.startWeb({}, process.execPath),
    own.hookhaul.startWorker({}, process.execPath),
  ]);
  const words = `needs Node.js 22.22 or later, and this process runs ${process.versions.node}`;
  await expect(own.clientFor(own.hookhaul.adminKey, web.url).sources.put({ ...saved, name })).rejects.toThrow(
    words,
  );
  await expectSource({ status: "failing", error: expect.stringContaining(words) });
});
