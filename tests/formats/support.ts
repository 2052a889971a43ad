import { spawnSync } from "node:child_process";
import { expect } from "vitest";
import { descendantsOf, signalIfRunning } from "@/tests/harness/process-tree";
import { startReceiver } from "@/tests/support";

export const ENDLESS = "($loop := function($n) { $loop($n + 1) }; $loop(0))";
export const BACKTRACKING = '$contains($pad("", 60, "a") & "!", /^(a+)+$/)';
/** Doubling a string takes no memory until it is read, here into a buffer outside V8's heap. */
export const HUNGRY = '$base64encode($reduce([1..25], function($text, $n) { $text & $text }, "12345678"))';

export function sandboxesOf(parent) {
  const { stdout } = spawnSync("pgrep", ["-P", String(parent), "-f", "sandbox.js"], { encoding: "utf8" });
  return stdout.split("\n").filter(Boolean).map(Number);
}

/** Ends the worker's sandboxes, from before `queue` gives the tenant a delivery until that has had an attempt. */
export async function loseSandboxes(product, tenant, queue) {
  const [worker] = product.hookhaul.workers;
  const timer = setInterval(() => {
    for (const pid of descendantsOf(worker.pid)) signalIfRunning(pid, "SIGKILL");
  }, 100);
  try {
    await queue();
    await expect.poll(async () => (await tenant.deliveries())[0].attempt_count).toBe(1);
  } finally {
    clearInterval(timer);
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
    /** Publishes an event, and gives the request that brought it. */
    async deliver(event) {
      const count = receiver.requests.length;
      await tenant.publish(event);
      return (await receiver.received(count + 1))[count];
    },
  };
}
