import { expect } from "vitest";
import { eventsOf, newSource } from "@/tests/sources/support";
import { startReceiver } from "@/tests/support";

const MESSAGES = 20_000;
const KEYS = 200;
const WAVES = 4;
const BAD_EVERY = MESSAGES / 10;
const PATIENCE = { timeout: 400_000, interval: 250 };

const keyOf = (n) => `key-${n % KEYS}`;

/**
 * What every kind of source must pass. `product` has two workers, and `settings` are those of an empty source.
 * `send` adds `{key, event}` messages to it in order, and `drained` waits until all of them are acknowledged.
 */
export async function expectExactlyOnce(product, { settings, send, drained, isOrdered = true }) {
  const { hookhaul } = product;
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  await tenant.endpoint(receiver, { config: { max_concurrency: 50 } });
  const source = await newSource(product, settings);
  const countEvents = async () => (await product.sql("SELECT count(*)::int FROM events"))[0].count;

  function messagesAt(n) {
    const good = { key: keyOf(n), event: { tenant: tenant.id, type: "order.created", data: n } };
    if (n % BAD_EVERY !== BAD_EVERY / 2) return [good];
    const fault = n < MESSAGES / 2 ? { tenant: "nobody" } : { type: "not a type" };
    return [{ ...good, event: { ...good.event, ...fault } }, good];
  }

  for (let wave = 0; wave < WAVES; wave++) {
    const first = (wave * MESSAGES) / WAVES;
    const messages = Array.from({ length: MESSAGES / WAVES }, (_, n) => messagesAt(first + n)).flat();
    const killWhileReading = async () => {
      await expect.poll(countEvents, { ...PATIENCE, interval: 10 }).toBeGreaterThan(first);
      // Killing both is sure to hit a reader, and killing one leaves another to take over.
      const victims = hookhaul.workers.slice(0, wave % 2 === 0 ? 2 : 1);
      for (const worker of victims) worker.signal("SIGKILL");
      await Promise.all(victims.map((worker) => worker.exited.then(() => hookhaul.startWorker())));
    };
    await Promise.all([send(messages), killWhileReading()]);
  }

  await expect.poll(countEvents, PATIENCE).toBeGreaterThanOrEqual(MESSAGES);
  await drained(PATIENCE);
  const all = Array.from({ length: MESSAGES }, (_, n) => n);
  const stored = (await eventsOf(product, tenant)).map(({ data }) => Number(data));
  expect(stored.toSorted((a, b) => a - b)).toEqual(all);

  expect((await source.rejected()).map(({ reason }) => reason).sort()).toEqual([
    ...Array(5).fill("invalid_event"),
    ...Array(5).fill("unknown_tenant"),
  ]);
  await expect.poll(source.get, PATIENCE).toMatchObject({ status: "running", lag: 0, rejected: 10 });

  // A worker that is killed while sending causes a duplicate delivery, with the same id.
  const arrivals = () => [...new Map(receiver.requests.map((request) => [request.id, request])).values()];
  await expect.poll(() => arrivals().length, PATIENCE).toBe(MESSAGES);
  if (isOrdered) {
    const byKey = (numbers) => numbers.toSorted((a, b) => (a % KEYS) - (b % KEYS));
    expect(byKey(arrivals().map(({ json }) => json.data))).toEqual(byKey(all));
  }
  expect(product.loggedErrors()).toEqual([]);
}
