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

/** An event as an element of a batch's array. */
export const batchElementOf = (client: EndpointClient, message: Message): Buffer =>
  FORMATS[formatOf(client) ?? "envelope"].body(message);

/** Sends several events in one request, and returns an attempt for each. */
export async function sendBatch(
  client: EndpointClient,
  items: BatchItem[],
  mayResend?: () => boolean,
): Promise<Attempt[]> {
  const ids = items.map(() => newUuid());
  const elements = items.flatMap(({ message }, index) => [
    index > 0 ? COMMA : OPEN,
    batchElementOf(client, message),
  ]);
  const body = Buffer.concat([...elements, CLOSE]);
  // The id is derived from the events, so a receiver that deduplicates by id loses nothing.
  const webhookId = `batch_${hash("sha256", items.map(({ message }) => message.eventId).join()).slice(0, 32)}`;
  const timestamp = String(Math.floor(uuidTime(ids[0]!) / 1000));
  const format = formatOf(client);
  const headers = {
    "content-type": format ? "application/cloudevents-batch+json" : "application/json",
    "webhook-id": webhookId,
    "webhook-timestamp": timestamp,
    [BATCH_SIZE_HEADER]: String(items.length),
    ...signingHeaders(client, webhookId, timestamp, body),
  };
  const { origin, path, url, secretHeaders, maskedHeaders, config } = client;
  const exchange = client.redact(
    await client.send({
      method: "POST",
      origin,
      path,
      headers: { ...headers, ...secretHeaders },
      body,
      timeoutMs: config.timeout_ms,
      mayResend,
    }),
  );
  // The response may echo any of the events, and erasing one event's payload would not reach the other events' attempts.
  if (exchange.response && items.length > 1) {
    const retryAfter = exchange.response.headers["retry-after"];
    exchange.response.headers = retryAfter === undefined ? {} : { "retry-after": retryAfter };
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
