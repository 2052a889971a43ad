import { execFile, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { signalIfRunning } from "@/tests/harness/process-tree";
import { startReceiver } from "@/tests/support";

export const ENDLESS = "($loop := function($n) { $loop($n + 1) }; $loop(0))";
export const BACKTRACKING = '$contains($pad("", 60, "a") & "!", /^(a+)+$/)';
/** Doubling a string takes no memory until it is read, here into a buffer outside V8's heap. */
export const HUGE_BUFFER =
  '$base64encode($reduce([1..25], function($text, $n) { $text & $text }, "12345678"))';

const pgrepArguments = (parent) => ["-P", String(parent), "-f", "sandbox.js"];
const parsePids = (stdout) => stdout.split("\n").filter(Boolean).map(Number);

export const sandboxesOf = (parent) =>
  parsePids(spawnSync("pgrep", pgrepArguments(parent), { encoding: "utf8" }).stdout);

/** Keeps killing the worker's sandboxes until the delivery that `queue` creates has had an attempt. */
export async function killSandboxes(product, tenant, queue) {
  const [worker] = product.hookhaul.workers;
  let isDone = false;
  const killing = (async () => {
    while (!isDone) {
      // Asynchronous, so that a slow pgrep does not block the test's own requests.
      const pids = await new Promise((resolve) =>
        execFile("pgrep", pgrepArguments(worker.pid), (_error, stdout) => resolve(parsePids(stdout))),
      );
      for (const pid of pids) signalIfRunning(pid, "SIGKILL");
      await sleep(100);
    }
  })();
  try {
    await queue();
    await expect.poll(async () => (await tenant.deliveries())[0].attempt_count).toBe(1);
  } finally {
    isDone = true;
    await killing;
  }
}

/** An endpoint with a tenant and a receiver of its own. */
export async function endpointOn(product, fields) {
  const [tenant, receiver] = await Promise.all([product.newTenant(), startReceiver()]);
  const endpoint = await tenant.endpoint(receiver, fields);
  return {
    ...endpoint,
    tenant,
    receiver,
    configure: (config) => product.admin.endpoints.update({ id: endpoint.id, config }),
    /** Publishes an event, and returns the request that delivered it. */
    async deliver(event) {
      const count = receiver.requests.length;
      await tenant.publish(event);
      return (await receiver.received(count + 1))[count];
    },
  };
}
