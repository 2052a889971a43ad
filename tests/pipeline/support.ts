import pg from "pg";
import { afterEach, beforeEach, expect, onTestFinished } from "vitest";
import { uuidOf } from "@/lib/contract/ids";
import { startPostgresProxy, startReceiver, useProduct } from "@/tests/support";

export const HOUR = 3_600_000;
export const SHORT_LEASE = { HOOKHAUL_LEASE_MS: "2000" };
export const STATEMENTS = {
  sweep: /::text\[\] AS lanes/,
  claim: /AS revisions/,
  record: /INSERT INTO attempts/,
  release: /SET lease_id = NULL, orphaned = false/,
  renewal: /UPDATE leases SET renewed_at/,
  commit: /COMMIT/,
};

/** A new tenant with one endpoint, whose receiver responds with `answer`. */
export async function laneOf(product, answer, config) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver(answer)]);
  const { id } = await tenant.endpoint(receiver, { config });
  const row = async () =>
    (
      await product.sql(
        "SELECT l.*, worker_name FROM lanes l LEFT JOIN leases ON leases.id = lease_id WHERE endpoint_id = $1",
        [uuidOf(id)],
      )
    )[0];
  return {
    id,
    tenant,
    receiver,
    row,
    /** The worker that owns the lane. */
    async holder() {
      await expect.poll(async () => (await row()).worker_name).not.toBeNull();
      const { worker_name } = await row();
      return product.hookhaul.workers.find(({ pid }) => worker_name.endsWith(`:${pid}`));
    },
    /** Waits until this many attempts are recorded. */
    async recorded(count) {
      const total = async () =>
        (await tenant.deliveries()).reduce((sum, each) => sum + each.attempt_count, 0);
      await expect.poll(total).toBeGreaterThanOrEqual(count);
    },
    notices: async () =>
      (
        await product.sql(
          "SELECT kind FROM notices WHERE endpoint_id = $1 AND kind NOT LIKE 'endpoint.%' ORDER BY id",
          [uuidOf(id)],
        )
      ).map(({ kind }) => kind),
  };
}

/** One database and web process for a file. Each test starts its own workers, and begins with nothing pending. */
export function useProductWithoutWorkers() {
  const product = useProduct({ workers: 0 });
  beforeEach(async () => {
    await product.sql(
      "DELETE FROM pending_deliveries; DELETE FROM leases; UPDATE lanes SET lease_id = NULL, wake_at = NULL",
    );
  });
  afterEach(async () => {
    for (const worker of [...product.hookhaul.workers]) {
      worker.signal("SIGKILL");
      await worker.exited;
    }
  });
  return product;
}

export async function workerBehindProxy(product, env) {
  const proxy = await startPostgresProxy(product.hookhaul.databaseUrl);
  return { proxy, start: () => product.hookhaul.startWorker({ DATABASE_URL: proxy.url, ...env }) };
}

/** Gives a worker time to send what it must not, by waiting for a delivery that is published later. */
export async function roundTrip(product) {
  const { tenant } = await laneOf(product);
  await tenant.publish({ deliver_at: new Date(Date.now() + 300).toISOString() });
  await tenant.settled();
}

/** Keeps its snapshot and its locks until it is committed or the test ends. */
export async function openTransaction(product, statements) {
  const client = new pg.Client(product.hookhaul.databaseUrl).on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`BEGIN ISOLATION LEVEL REPEATABLE READ; ${statements}`);
  return { commit: () => client.query("COMMIT") };
}

/** The sessions that wait for a lock, in a statement that matches `pattern`. */
export const waitingForLocks = (product, pattern = "") =>
  product.sql(
    "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query ~ $1",
    [pattern],
  );

export const dataOf = (requests) => requests.map(({ json }) => json.data);
export const upTo = (count) => Array.from({ length: count }, (_, n) => n);
export const never = () => undefined;
