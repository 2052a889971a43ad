import { createHmac } from "node:crypto";
import { digestOf } from "./digest";
import type { Arrival } from "./logs";

const DATA_MEMBER = ',"data":';
/** No payload of the run holds this, so a batch can be cut up without parsing, and so changing, its bytes. */
const BETWEEN_ENVELOPES = /,(?=\{"id":"evt_)/;

type ParsedEvent = Pick<Arrival, "id" | "digest" | "signed" | "stampedAt" | "batch">;

let batchesRead = 0;

/** The events in a request. Written from the Standard Webhooks specification, so that it shares no bug with the sender. */
export function parseWebhook(key: string, headers: Record<string, unknown>, body: Buffer): ParsedEvent[] {
  const [id, stamp] = [String(headers["webhook-id"]), Number(headers["webhook-timestamp"])];
  const hmac = createHmac("sha256", Buffer.from(key, "base64")).update(`${id}.${stamp}.`).update(body);
  const request = {
    signed: headers["webhook-signature"] === `v1,${hmac.digest("base64")}`,
    stampedAt: stamp * 1000,
  };
  if (headers["webhook-batch-size"] === undefined) return [{ ...request, id, digest: digestOfData(body) }];

  const serial = ++batchesRead;
  const envelopes = body.subarray(1, -1).toString("latin1").split(BETWEEN_ENVELOPES);
  return envelopes.map((envelope, position) => ({
    ...request,
    id: envelope.split('"', 4)[3]!,
    digest: digestOfData(Buffer.from(envelope, "latin1")),
    batch: { serial, position, events: envelopes.length, bytes: body.length },
  }));
}

const digestOfData = (envelope: Buffer) =>
  digestOf(envelope.subarray(envelope.indexOf(DATA_MEMBER) + DATA_MEMBER.length, -1));
