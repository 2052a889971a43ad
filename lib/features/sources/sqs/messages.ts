import { z } from "zod";
import type { SourceMessage } from "@/lib/features/sources/kind";
import type { QueueIdentity, ReceivedMessage } from "./queue";

/** What SNS puts around a message, unless the subscription has raw message delivery. */
const snsEnvelope = z.object({
  Type: z.literal("Notification"),
  TopicArn: z.string(),
  // It becomes part of an indexed column, and whoever sends to the queue can choose it.
  MessageId: z.string().regex(/^[\w-]{1,100}$/),
  Message: z.string(),
  MessageAttributes: z.record(z.string(), z.object({ Value: z.string() })).optional(),
});

function unwrap(body: string): z.output<typeof snsEnvelope> | undefined {
  if (!body.includes('"TopicArn"')) return undefined;
  try {
    return snsEnvelope.safeParse(JSON.parse(body)).data;
  } catch {
    return undefined;
  }
}

export function messageOf(received: ReceivedMessage, queue: QueueIdentity): SourceMessage {
  const sns = unwrap(received.Body);
  const attributes = [
    ...Object.entries(received.MessageAttributes ?? {}).map(
      ([name, value]) => [name, value.StringValue ?? value.BinaryValue ?? ""] as const,
    ),
    ...Object.entries(sns?.MessageAttributes ?? {}).map(([name, { Value }]) => [name, Value] as const),
  ];
  return {
    // SNS can put one notification into a queue twice, as two messages.
    id: `${queue.arn}/${(sns ?? received).MessageId}`,
    body: Buffer.from(sns?.Message ?? received.Body),
    headers: Object.fromEntries(attributes.map(([name, value]) => [name.toLowerCase(), value])),
    // In a standard queue a group is about fairness, and says nothing about order.
    orderingKey: queue.isFifo ? received.Attributes?.MessageGroupId : undefined,
  };
}
