import { getRequestListener } from "@hono/node-server";
import { createServer } from "node:http";
import { listen, runProcess } from "@/lib/infra/lifecycle";
import { probes } from "@/lib/infra/probes";

await runProcess("worker", async (runtime) => {
  const { host, workerPort } = runtime.settings;
  const health = getRequestListener(probes(runtime.db).fetch);
  const server = createServer((request, response) => void health(request, response));
  const port =
    workerPort === undefined ? undefined : await listen(server, host, workerPort, "HOOKHAUL_WORKER_PORT");
  return { port, async drain() {} };
});
