import { getRequestListener } from "@hono/node-server";
import { createServer } from "node:http";
import { metricsRoute } from "@/lib/api/metrics";
import { DeliveryEngine } from "@/lib/pipeline/delivery/delivery-engine";
import { listen, runProcess } from "@/lib/platform/process/lifecycle";
import { healthRoutes } from "@/lib/platform/process/health-routes";
import { startJobs } from "@/lib/features/jobs";
import { Authenticator } from "@/lib/features/auth/authenticator";
import { workerMetrics } from "@/lib/features/metrics/collect";

await runProcess("worker", async (runtime) => {
  const { settings, queues, db } = runtime;
  let started: DeliveryEngine | undefined = undefined;
  const collect = workerMetrics(runtime, () => started);
  const metrics = metricsRoute({ ...runtime, authenticator: new Authenticator(runtime) }, collect);
  const health = getRequestListener(
    healthRoutes(db, () => started?.isWorking ?? false).route("/", metrics).fetch,
  );
  const server = createServer((request, response) => void health(request, response));
  // Listen before acquiring any lane, so that a port in use leaves no lane leased.
  const port =
    settings.workerPort === undefined
      ? undefined
      : await listen(server, settings.host, settings.workerPort, "HOOKHAUL_WORKER_PORT");

  const engine = await DeliveryEngine.start(runtime);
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
