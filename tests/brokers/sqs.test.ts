import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { findFreePort } from "@/cli/launcher/servers/ports";
import { startElasticMq } from "@/tests/harness/elasticmq";
import { startProduct, startReceiver, useProduct } from "@/tests/support";
import { stageFor } from "./support";

const credentials = { access_key_id: "from-settings", secret_access_key: "only/for+tests" };

const product = useProduct();
let sqs;
beforeAll(async () => void (sqs = await startElasticMq()));
afterAll(() => sqs?.stop());

async function queueFor(on = product, { isFifo = false } = {}) {
  const stage = await stageFor(on, () => ({ kind: "sqs", queue_url: QueueUrl, credentials }));
  const { QueueUrl } = await sqs.call("CreateQueue", {
    QueueName: stage.name + (isFifo ? ".fifo" : ""),
    Attributes: isFifo ? { FifoQueue: "true", ContentBasedDeduplication: "true" } : {},
  });
  const send = (MessageBody, fields) => sqs.call("SendMessage", { QueueUrl, MessageBody, ...fields });
  return { ...stage, QueueUrl, send };
}

test("messages become events and are deleted, with their attributes as headers", async () => {
  const { tenant, receiver, save, send, events, rejected, expectSource } = await queueFor();
  const exact = '{ "amount": 12345678901234567890.10, "note": "é\\u00e9" }';
  const MessageAttributes = { Customer: { DataType: "String", StringValue: tenant.id } };
  await send(exact, { MessageAttributes });
  await send("{not json", { MessageAttributes });
  const saved = await save({ map: { tenant: { header: "Customer" }, type: { value: "order.created" } } });
  expect(saved.credentials.secret_access_key).not.toBe(credentials.secret_access_key);

  await expectSource({ status: "running", accepted: 1, rejected: 1, lag: 0 });
  expect((await receiver.received(1))[0].rawData).toBe(exact);
  expect(await events()).toMatchObject([{ ordering_key: null }]);
  expect(await rejected()).toMatchObject([{ reason: "invalid_json", tenant: tenant.id }]);
});

test("a FIFO queue's group is the ordering key", async () => {
  const { body, save, send, events, expectData } = await queueFor(product, { isFifo: true });
  await save();
  await send(body(0), { MessageGroupId: "order-1" });
  await send(body(1, { ordering_key: "own" }), { MessageGroupId: "order-1" });
  await expectData([0, 1]);
  expect(await events()).toMatchObject([{ ordering_key: "order-1" }, { ordering_key: "own" }]);
});

test("a notification from SNS is unwrapped, and published once even if SNS sends it twice", async () => {
  const { tenant, save, send, expectData, expectSource } = await queueFor();
  const notification = JSON.stringify({
    Type: "Notification",
    MessageId: crypto.randomUUID(),
    TopicArn: "arn:aws:sns:eu-west-1:123456789012:orders",
    Message: '{"type":"order.created","data":{"id":1}}',
    MessageAttributes: { Customer: { Type: "String", Value: tenant.id } },
  });
  const MessageAttributes = { Customer: { DataType: "String", StringValue: tenant.id } };
  await Promise.all([send(notification), send(notification)]);
  await send('{"type":"order.created","data":{"TopicArn":"x"}}', { MessageAttributes });
  await save({ map: { tenant: { header: "customer" } } });
  await expectSource({ accepted: 2, rejected: 0, lag: 0 });
  await expectData([{ id: 1 }, { TopicArn: "x" }]);
});

test("a notification with an id that Postgres cannot store does not block the queue", async () => {
  const { body, save, send, expectData, expectSource } = await queueFor();
  for (const MessageId of ["a\0b", randomBytes(8000).toString("hex")])
    await send(JSON.stringify({ Type: "Notification", MessageId, TopicArn: "arn", Message: "{not json" }));
  await send(body(1));
  await save();
  await expectSource({ status: "running", rejected: 2, lag: 0 });
  await expectData([1]);
});

test("a paused source reports its lag and publishes nothing, and a deleted queue makes it fail", async () => {
  const { QueueUrl, body, save, send, pause, resume, expectData, expectSource } = await queueFor();
  await save();
  await send(body(0));
  await expectData([0]);
  await pause();
  const aware = () =>
    product.sql(
      "SELECT FROM sources s JOIN source_leases l ON l.source_id = s.id AND l.revision = s.revision",
    );
  await expect.poll(aware).toHaveLength(1);
  await Promise.all([send(body(1)), send(body(2))]);
  await expectSource({ status: "paused", lag: 2, accepted: 1 });
  await resume();
  await expectData([0, 1, 2]);

  await sqs.call("DeleteQueue", { QueueUrl });
  await expectSource({ status: "failing", error: expect.stringContaining("The queue does not exist") });
});

test("saving names what is wrong", async () => {
  const { refusal } = await queueFor();
  const server = await startReceiver();
  const closed = `http://127.0.0.1:${await findFreePort()}`;
  expect(await refusal({ queue_url: `${sqs.url}/000000000000/missing` })).toContain(
    "The queue does not exist",
  );
  expect(await refusal({ queue_url: `${closed}/1/orders` })).toContain(
    `Cannot reach SQS at ${closed} (ECONNREFUSED)`,
  );
  for (const queue_url of [
    "arn:aws:sqs:eu-west-1:123456789012:orders",
    sqs.url,
    `http://a:b@127.0.0.1:${server.port}/1/q`,
  ]) {
    expect(await refusal({ queue_url })).toContain("Give the queue's URL");
  }

  const xml =
    "<ErrorResponse><Error><Code>SignatureDoesNotMatch</Code><Message>private</Message></Error></ErrorResponse>";
  for (const [answer, words] of [
    [
      { status: 403, body: '{"__type":"com.amazon.coral.service#AccessDeniedException"}' },
      "Allow sqs:GetQueueAttributes",
    ],
    [{ status: 403, body: xml }, "AWS rejected the credentials (SignatureDoesNotMatch)"],
    [
      { status: 503, body: '{"__type":"ServiceUnavailable"}' },
      "SQS refused GetQueueAttributes (ServiceUnavailable)",
    ],
    [{ status: 200, body: "private" }, "did not answer as SQS does (HTTP 200)"],
    [{ status: 200, body: "null" }, "did not answer as SQS does (HTTP 200)"],
    [{ status: 307, headers: { location: sqs.url } }, "did not answer as SQS does (HTTP 307)"],
  ]) {
    server.answer = () => answer;
    const message = await refusal({ queue_url: server.url });
    expect.soft(message).toContain(words);
    expect(message).not.toContain("private");
  }
});

test("the server's own credentials go only to the endpoint that its environment names", async () => {
  const [named, other] = await Promise.all([
    startReceiver(async ({ headers, body }) => {
      const forwarded = { "content-type": headers["content-type"], "x-amz-target": headers["x-amz-target"] };
      const response = await fetch(sqs.url, { method: "POST", headers: forwarded, body });
      return { status: response.status, body: await response.text() };
    }),
    startReceiver(),
  ]);
  const { origin } = new URL(named.url);
  const identity = {
    AWS_ACCESS_KEY_ID: "from-environment",
    AWS_SECRET_ACCESS_KEY: "secret",
    AWS_SESSION_TOKEN: "session",
  };
  const own = await startProduct({ env: { ...identity, AWS_ENDPOINT_URL_SQS: origin } });
  const { QueueUrl, body, save, send, refusal, expectData } = await queueFor(own);

  expect(await refusal({ queue_url: other.url, credentials: undefined })).toContain("is not an AWS endpoint");
  expect(other.requests).toEqual([]);

  const settings = {
    queue_url: QueueUrl.replace(sqs.url, origin),
    credentials: undefined,
    region: "eu-west-1",
  };
  const saved = await save(settings);
  await send(body(1));
  await expectData([1]);
  for (const { headers } of named.requests) {
    expect(headers.authorization).toMatch(/Credential=from-environment\/\d{8}\/eu-west-1\/sqs\/aws4_request/);
    expect(headers["x-amz-security-token"]).toBe("session");
  }

  const web = await own.hookhaul.startWeb({ AWS_ACCESS_KEY_ID: undefined });
  await expect(own.clientFor(own.hookhaul.adminKey, web.url).sources.put(saved)).rejects.toThrow(
    "The server has no usable AWS credentials (Could not load credentials from any providers)",
  );
  expect(own.hookhaul.logs()).not.toMatch(/Warning|session/);
});
