import { isUtf8 } from "node:buffer";
import { IS_CONTROL, type KafkaRecord, type RecordsBatch } from "@platformatic/kafka";
import type { KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import type { SourceMessage } from "@/lib/features/sources/kind";
import { keyOf, type Position } from "./cluster";

/** A step through a partition: the offset that follows it, and the message to publish, if there is one. */
export interface Step {
  position: Position;
  nextOffset: bigint;
  message?: SourceMessage | undefined;
}

export function* stepsOf(
  position: Position,
  batches: RecordsBatch[],
  settings: KafkaSettings,
): Generator<Step> {
  const from = position.offset;
  const prefix = `${settings.group_id}/${keyOf(position)}`;
  for (const batch of batches) {
    for (const record of batch.attributes & IS_CONTROL ? [] : batch.records) {
      const offset = batch.firstOffset + BigInt(record.offsetDelta);
      // A broker sends whole batches, which may begin before the offset that was asked for.
      if (offset < from) continue;
      // A partition that loses its end in a crash gives the same offsets to new records, but not the same times.
      const id = `${prefix}/${offset}/${batch.firstTimestamp + record.timestampDelta}`;
      yield { position, nextOffset: offset + 1n, message: messageOf(id, position.topic, record, settings) };
    }
    yield { position, nextOffset: batch.firstOffset + BigInt(batch.lastOffsetDelta) + 1n };
  }
}

const textOf = (bytes: Buffer) => bytes.toString(isUtf8(bytes) ? "utf8" : "hex");

function messageOf(
  id: string,
  topic: string,
  record: KafkaRecord,
  settings: KafkaSettings,
): SourceMessage | undefined {
  const key = record.key?.length ? textOf(record.key) : undefined;
  const headers: Record<string, string> = Object.fromEntries(
    record.headers.flatMap(([name, value]) =>
      name && value ? [[String(name).toLowerCase(), textOf(value)]] : [],
    ),
  );
  headers.kafka_topic = topic;
  if (key) headers.kafka_key = key;
  // A record without a value is a tombstone, unless it is a CloudEvent without data.
  if (!record.value && !headers.ce_specversion) return undefined;
  return {
    id,
    body: record.value ?? Buffer.alloc(0),
    headers,
    orderingKey: settings.key_as_ordering_key ? key : undefined,
  };
}
