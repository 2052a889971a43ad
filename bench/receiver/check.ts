import { Webhook } from "standardwebhooks";
import type { Endpoint } from "@/bench/customers";
import type { Sent } from "@/bench/load/traffic";
import type { Arrivals } from "./receiver";

const TOLERANCE_MS = 5 * 60_000;

/** Throws unless each event reached each of its tenant's endpoints once, and the sampled requests are valid. */
export function checkArrivals(endpoints: Endpoint[], sent: Sent[], arrivals: Arrivals): void {
  const copies = new Map<string, number>();
  for (const { id, event } of sent) for (const n of event.tenant.endpoints) copies.set(`${id} at /${n}`, 0);

  const unexpected: string[] = [];
  arrivals.ids.forEach((id, n) => {
    const delivery = `${id} at /${arrivals.endpoints[n]}`;
    const earlier = copies.get(delivery);
    if (earlier === undefined) unexpected.push(delivery);
    else copies.set(delivery, earlier + 1);
  });
  const where = (test: (count: number) => boolean) =>
    [...copies].filter(([, count]) => test(count)).map(([delivery]) => delivery);
  const faults = Object.entries({
    "never arrived": where((count) => count === 0),
    "arrived more than once": where((count) => count > 1),
    "arrived unexpectedly": unexpected,
  }).flatMap(([fault, cases]) => (cases.length > 0 ? `${cases.length} ${fault}, such as ${cases[0]}` : []));
  if (faults.length > 0) throw new Error(`Of ${copies.size} deliveries, ${faults.join("; ")}.`);

  if (arrivals.samples.length === 0) throw new Error("No request was sampled.");
  const published = new Map(sent.map(({ id, event }) => [id, event.data]));
  for (const { endpoint, request, date } of arrivals.samples) {
    const { headers, body } = parse(request);
    const id = headers["webhook-id"]!;
    // The library's `verify` uses the current time, and a long round outlasts its tolerance.
    const signedAt = new Date(Number(headers["webhook-timestamp"]) * 1000);
    const signature = new Webhook(endpoints[endpoint]!.secret).sign(id, signedAt, body);
    const isFresh = Math.abs(date - signedAt.getTime()) <= TOLERANCE_MS;
    if (headers["webhook-signature"] !== signature || !isFresh) {
      throw new Error(`The signature of ${id} at /${endpoint} does not verify.`);
    }
    if (!body.includes(published.get(id)!))
      throw new Error(`${id} at /${endpoint} lacks the published data.`);
  }
}

function parse(request: Buffer) {
  const end = request.indexOf("\r\n\r\n");
  const lines = request.toString("latin1", 0, end).matchAll(/^([\w-]+): (.*)$/gm);
  const headers = Object.fromEntries([...lines].map(([, name, value]) => [name!, value!]));
  return { headers, body: request.subarray(end + 4) };
}
