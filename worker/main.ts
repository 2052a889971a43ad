import { getRequestListener } from "@hono/node-server";
import { createServer } from "node:http";
import { Engine } from "@/lib/engine/lanes/engine";
import { listen, runProcess } from "@/lib/infra/lifecycle";
import { probes } from "@/lib/infra/probes";
import { startJobs } from "@/lib/jobs";

await runProcess("worker", async (runtime) => {
  const { settings, queues, db } = runtime;
  let isWorking = () => false;
  const health = getRequestListener(probes(db, () => isWorking()).fetch);
  const server = createServer((request, response) => void health(request, response));
  // Before any lane is taken, so that a busy port leaves none held.
  const port =
    settings.workerPort === undefined
      ? undefined
      : await listen(server, settings.host, settings.workerPort, "HOOKHAUL_WORKER_PORT");

  const engine = await Engine.start(runtime);
  isWorking = () => engine.isWorking;
  queues.consume("deliver", ({ lanes }) => engine.wake(lanes));
  queues.consume("retry", ({ lanes }) => engine.wake(lanes));
  const jobs = startJobs(runtime);

  return {
    port,
    async drain() {
      queues.stopConsuming();
      await Promise.all([engine.drain(), jobs.stop()]);
    },
  };
});
