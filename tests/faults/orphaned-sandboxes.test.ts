import { expect, onTestFinished, test } from "vitest";
import { ENDLESS, endpointOn, sandboxesOf } from "@/tests/formats/support";
import { signalIfRunning, stillRunning } from "@/tests/harness/process-tree";
import { useProduct } from "@/tests/support";

const product = useProduct();

test("sandboxes exit when their worker is killed during a backlog of runaway expressions", async () => {
  const { tenant } = await endpointOn(product, { config: { transformation: ENDLESS } });
  await tenant.publishMany(10);
  await expect.poll(() => tenant.deliveries({ status: "dead_lettered" })).not.toEqual([]);
  const [worker] = product.hookhaul.workers;
  await expect.poll(() => sandboxesOf(worker.pid).length).toBeGreaterThan(1);

  const sandboxes = sandboxesOf(worker.pid);
  onTestFinished(() => stillRunning(sandboxes).forEach((pid) => signalIfRunning(pid, "SIGKILL")));
  worker.signal("SIGKILL");
  await expect.poll(() => stillRunning(sandboxes)).toEqual([]);
});
