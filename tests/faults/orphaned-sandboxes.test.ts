import { expect, onTestFinished, test } from "vitest";
import { ENDLESS, endpointOn, sandboxesOf } from "@/tests/formats/support";
import { signalIfRunning, stillRunning } from "@/tests/harness/process-tree";
import { useProduct } from "@/tests/support";

const product = useProduct();

test("idle and busy sandboxes exit when their worker is killed", async () => {
  const { tenant } = await endpointOn(product, { config: { transformation: ENDLESS } });
  await tenant.publishMany(10);
  // By the second failure, the low-priority sandbox is in use too.
  await expect
    .poll(async () => (await tenant.deliveries({ status: "dead_lettered" })).length)
    .toBeGreaterThan(1);
  const [worker] = product.hookhaul.workers;
  await expect.poll(() => sandboxesOf(worker.pid).length).toBeGreaterThan(1);

  const sandboxes = sandboxesOf(worker.pid);
  onTestFinished(() => stillRunning(sandboxes).forEach((pid) => signalIfRunning(pid, "SIGKILL")));
  worker.signal("SIGKILL");
  await expect.poll(() => stillRunning(sandboxes)).toEqual([]);
});
