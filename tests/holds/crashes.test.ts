import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { sandboxesOf } from "@/tests/formats/support";
import { signalIfRunning } from "@/tests/harness/process-tree";
import { scrape } from "@/tests/metrics/support";
import {
  dataOf,
  laneOf,
  openTransaction,
  roundTrip,
  SHORT_LEASE,
  upTo,
  useProductWithoutWorkers,
  waitingForLocks,
} from "@/tests/pipeline/support";
import { hold } from "./support";

const product = useProductWithoutWorkers();

async function startWorkerWithoutRedis() {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return product.hookhaul.startWorker({
    ...SHORT_LEASE,
    REDIS_URL: `redis://127.0.0.1:${server.address().port}`,
  });
}

async function kill(process) {
  process.signal("SIGKILL");
  await process.exited;
}

test("a hold survives restarts, and its release survives a worker that dies in the middle, without Redis", async () => {
  const { id, tenant, receiver } = await laneOf(product);
  const placed = await hold(product, { tenant: tenant.id });
  await tenant.publishMany(30, (n) => ({ data: n, ordering_key: "k" }));
  await kill(product.hookhaul.webs[0]);
  await product.hookhaul.startWeb();
  const worker = await startWorkerWithoutRedis();
  await placed.parked(30);

  const lock = await openTransaction(
    product,
    `SELECT FROM lanes WHERE endpoint_id = '${uuidOf(id)}' FOR UPDATE`,
  );
  await placed.release();
  await expect.poll(() => waitingForLocks(product, "revision = revision")).toHaveLength(1);
  await Promise.all([kill(worker), kill(product.hookhaul.webs[0])]);
  await lock.commit();
  expect(receiver.requests).toEqual([]);

  await Promise.all([startWorkerWithoutRedis(), product.hookhaul.startWeb()]);
  await tenant.settled();
  expect(dataOf(receiver.requests)).toEqual(upTo(30));
});

test("a delivery that is parked after its hold was released is still sent", async () => {
  const { tenant, receiver } = await laneOf(product);
  const placed = await hold(product, { tenant: tenant.id });
  await tenant.publish();
  await placed.release();
  await product.sql("UPDATE pending_deliveries SET parked = true, hold_id = $1", [uuidOf(placed.id)]);
  await product.hookhaul.startWorker();
  await receiver.received(1);
});

test("a delivery that was being transformed when the hold was placed is not sent", async () => {
  const worker = await product.hookhaul.startWorker();
  const { tenant, receiver } = await laneOf(product, undefined, { transformation: "data" });
  await tenant.publish().then(tenant.settled);
  const sandboxes = sandboxesOf(worker.pid);
  const signalSandboxes = (signal) => sandboxes.forEach((pid) => signalIfRunning(pid, signal));
  signalSandboxes("SIGSTOP");
  onTestFinished(() => signalSandboxes("SIGKILL"));
  await tenant.publish();
  await expect.poll(async () => (await scrape(product, worker)).sum("hookhaul_requests_in_flight")).toBe(1);
  // A hold takes effect once the settings that a lane has checked are half a second old.
  const placed = await hold(product, { tenant: tenant.id });
  await roundTrip(product);
  await roundTrip(product);
  signalSandboxes("SIGCONT");
  await placed.parked(1);
  expect(receiver.requests).toHaveLength(1);
});
