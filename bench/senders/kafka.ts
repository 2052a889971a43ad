import { jsonOf, type PlannedEvent } from "@/bench/load/traffic";
import { Coalescer } from "@/lib/platform/async/coalescer";
import { startKafka } from "@/tests/harness/kafka";
import type { SourceSender } from "./sender";

const TOPIC = "events";
const PARTITIONS = 4;

/** Produces to a new broker. Events that wait for the same acknowledgment go together, as in any producer. */
export async function startKafkaSender(): Promise<SourceSender> {
  const kafka = await startKafka();
  await kafka.createTopic(TOPIC, PARTITIONS).catch(async (error: unknown) => {
    await kafka.stop();
    throw error;
  });
  const producer = new Coalescer<PlannedEvent>({
    maxWeight: Infinity,
    async run(events) {
      await kafka.send(
        TOPIC,
        events.map((event) => ({ key: event.orderingKey, value: jsonOf(event) })),
      );
    },
  });
  return {
    queues: true,
    source: { kind: "kafka", brokers: [kafka.broker], topics: [TOPIC], group_id: "hookhaul" },
    publish: ({ events }) =>
      Promise.all(events.map((event) => producer.submit(event).then(() => event.idempotencyKey!))),
    stop: kafka.stop,
  };
}
