import { expect, onTestFinished, test } from "vitest";
import { childrenOf, signalIfRunning, stillRunning } from "@/tests/harness/process-tree";
import { useProduct } from "@/tests/support";
import { endpointOn, sandboxesOf } from "@/tests/formats/support";

const product = useProduct();

test("sandboxes that rest when their worker is killed end too", async () => {
  const { deliver } = await endpointOn(product, { config: { transformation: "type" } });
  await deliver();
  const [worker] = product.hookhaul.workers;
  // The spare one is still starting, and the end of its rest would wake it.
  worker.signal("SIGSTOP");
  const [children, sandboxes] = [childrenOf(worker.pid), sandboxesOf(worker.pid)];
  onTestFinished(() => stillRunning(sandboxes).forEach((pid) => signalIfRunning(pid, "SIGKILL")));
  for (const pid of sandboxes) signalIfRunning(pid, "SIGSTOP");
  worker.signal("SIGKILL");
  expect(sandboxes).not.toEqual([]);
  await expect.poll(() => stillRunning(children)).toEqual([]);
});
