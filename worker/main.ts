import { getRequestListener } from "@hono/node-server";
import { createServer } from "node:http";
import { metricsRoute } from "@/lib/api/metrics";
import { Engine } from "@/lib/engine/lanes/engine";
import { listen, runProcess } from "@/lib/infra/lifecycle";
import { probes } from "@/lib/infra/probes";
import { startJobs } from "@/lib/jobs";
import { Authenticator } from "@/lib/services/access/authenticator";
import { workerMetrics } from "@/lib/services/metrics/collect";

await runProcess("worker", async (runtime) => {
  const { settings, queues, db } = runtime;
  let started: Engine | undefined = undefined;
  const collect = workerMetrics(runtime, () => started);
  const metrics = metricsRoute({ ...runtime, authenticator: new Authenticator(runtime) }, collect);
  const health = getRequestListener(probes(db, () => started?.isWorking ?? false).route("/", metrics).fetch);
  const server = createServer((request, response) => void health(request, response));
  // Before any lane is taken, so that a busy port leaves none held.
  const port =
    settings.workerPort === undefined
      ? undefined
      : await listen(server, settings.host, settings.workerPort, "HOOKHAUL_WORKER_PORT");

  const engine = await Engine.start(runtime);
  started = engine;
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
