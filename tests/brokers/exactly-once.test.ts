import { expect, onTestFinished, test } from "vitest";
import { expectExactlyOnce } from "@/tests/faults/sources/exactly-once";
import { startElasticMq } from "@/tests/harness/elasticmq";
import { nodeForKafka, startKafka } from "@/tests/harness/kafka";
import { startProduct } from "@/tests/support";

const SQS_BATCH = 10;
const TIMEOUT_MS = 900_000;

test(
  "Kafka: each record becomes one event, in order, while workers are killed",
  { timeout: TIMEOUT_MS },
  async () => {
    const kafka = await startKafka();
    onTestFinished(kafka.stop);
    await kafka.createTopic("orders", 6);
    let sent = 0;
    await expectExactlyOnce(await startProduct({ node: nodeForKafka(), workers: 2 }), {
      settings: { kind: "kafka", brokers: [kafka.broker], topics: ["orders"], group_id: "hookhaul" },
      async send(messages) {
        sent += messages.length;
        await kafka.send(
          "orders",
          messages.map(({ key, event }) => ({ key, value: JSON.stringify(event) })),
        );
      },
      async drained(patience) {
        const committed = async () =>
          Object.values(await kafka.groupOffsets("hookhaul")).reduce((sum, each) => sum + each, 0);
        await expect.poll(committed, patience).toBe(sent);
      },
    });
  },
);

test.for(["FIFO", "standard"])(
  "SQS: each message of a %s queue becomes one event while workers are killed",
  { timeout: TIMEOUT_MS },
  async (type) => {
    const isFifo = type === "FIFO";
    const sqs = await startElasticMq();
    onTestFinished(sqs.stop);
    const { QueueUrl } = await sqs.call("CreateQueue", {
      QueueName: isFifo ? "orders.fifo" : "orders",
      Attributes: isFifo ? { FifoQueue: "true", ContentBasedDeduplication: "true" } : {},
    });
    await expectExactlyOnce(await startProduct({ workers: 2 }), {
      settings: {
        kind: "sqs",
        queue_url: QueueUrl,
        credentials: { access_key_id: "test", secret_access_key: "test" },
      },
      isOrdered: isFifo,
      async send(messages) {
        for (let start = 0; start < messages.length; start += SQS_BATCH) {
          const Entries = messages.slice(start, start + SQS_BATCH).map(({ key, event }, index) => ({
            Id: String(index),
            MessageBody: JSON.stringify(event),
            ...(isFifo && { MessageGroupId: key }),
          }));
          expect((await sqs.call("SendMessageBatch", { QueueUrl, Entries })).Successful).toHaveLength(
            Entries.length,
          );
        }
      },
      async drained(patience) {
        const attributes = async () =>
          (await sqs.call("GetQueueAttributes", { QueueUrl, AttributeNames: ["All"] })).Attributes;
        await expect
          .poll(attributes, patience)
          .toMatchObject({ ApproximateNumberOfMessages: "0", ApproximateNumberOfMessagesNotVisible: "0" });
      },
    });
  },
);
