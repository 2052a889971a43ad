import { getRequestListener } from "@hono/node-server";
import { once } from "node:events";
import { createServer } from "node:http";
import { API_PATHS, createApi } from "@/lib/api/app";
import { listen, runProcess } from "@/lib/infra/lifecycle";
import { createContext } from "@/lib/services/service";
import { pageHandler } from "./pages";

await runProcess("web", async (runtime) => {
  const api = getRequestListener(createApi(createContext(runtime)).fetch, { overrideGlobalObjects: true });
  // Longer than a load balancer's usual minute, so that it is never the one to find a connection closed.
  const server = createServer({ keepAliveTimeout: 65_000 });
  const pages = pageHandler(server, runtime.log);
  server.on("request", (request, response) => {
    if (!server.listening) response.setHeader("connection", "close");
    void (API_PATHS.test(request.url!) ? api : pages)(request, response);
  });

  return {
    port: await listen(server, runtime.settings.host, runtime.settings.port, "PORT"),
    async drain() {
      const closing = setInterval(() => server.closeIdleConnections(), 100);
      await once(server.close(), "close");
      clearInterval(closing);
    },
  };
});
