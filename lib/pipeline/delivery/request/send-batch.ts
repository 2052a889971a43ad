import { hash } from "node:crypto";
import { newUuid, uuidTime } from "@/lib/contract/ids";
import { BATCH_SIZE_HEADER } from "@/lib/contract/schemas/batching-config";
import { signingHeaders, type Attempt } from "./send-attempt";
import type { EndpointClient } from "./endpoint-client";
import { FORMATS } from "./formats";
import type { Message } from "./message";

const [OPEN, COMMA, CLOSE] = ["[", ",", "]"].map((text) => Buffer.from(text)) as [Buffer, Buffer, Buffer];

interface BatchItem {
  message: Message;
  deliveryId: string;
  number: number;
}

/** The operator's default can change to a format that has no batches, after an endpoint has asked for them. */
const formatOf = ({ config }: EndpointClient) =>
  config.format === "cloudevents" ? config.format : undefined;

/** What an event is in a batch's array. */
export const batchElementOf = (destination: EndpointClient, message: Message): Buffer =>
  FORMATS[formatOf(destination) ?? "envelope"].body(message);

/** Sends several events in one request, and gives an attempt for each. */
export async function sendBatch(
  destination: EndpointClient,
  items: BatchItem[],
  mayResend?: () => boolean,
): Promise<Attempt[]> {
  const ids = items.map(() => newUuid());
  const elements = items.flatMap(({ message }, index) => [
    index > 0 ? COMMA : OPEN,
    batchElementOf(destination, message),
  ]);
  const body = Buffer.concat([...elements, CLOSE]);
  // The same id never stands for other events, so a receiver that drops repeats by it loses nothing.
  const webhookId = `batch_${hash("sha256", items.map(({ message }) => message.eventId).join()).slice(0, 32)}`;
  const timestamp = String(Math.floor(uuidTime(ids[0]!) / 1000));
  const format = formatOf(destination);
  const headers = {
    "content-type": format ? "application/cloudevents-batch+json" : "application/json",
    "webhook-id": webhookId,
    "webhook-timestamp": timestamp,
    [BATCH_SIZE_HEADER]: String(items.length),
    ...signingHeaders(destination, webhookId, timestamp, body),
  };
  const { origin, path, url, secretHeaders, maskedHeaders, config } = destination;
  const exchange = destination.redact(
    await destination.send({
      method: "POST",
      origin,
      path,
      headers: { ...headers, ...secretHeaders },
      body,
      timeoutMs: config.timeout_ms,
      mayResend,
    }),
  );
  // It may echo any of the events, and erasing one's payload would not reach the others' attempts.
  if (exchange.response && items.length > 1) {
    const wait = exchange.response.headers["retry-after"];
    exchange.response.headers = wait === undefined ? {} : { "retry-after": wait };
    exchange.response.body = Buffer.alloc(0);
  }
  const ownHeaders = { ...headers, ...maskedHeaders };
  return items.map(({ deliveryId, number }, index) => ({
    ...exchange,
    id: ids[index]!,
    deliveryId,
    number,
    url,
    ownHeaders,
    format,
  }));
}
