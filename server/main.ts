import { getRequestListener } from "@hono/node-server";
import { once } from "node:events";
import { createServer } from "node:http";
import { API_PATHS, createApi } from "@/lib/api/app";
import { listen, runProcess } from "@/lib/platform/process/lifecycle";
import { publicBaseUrl } from "@/lib/platform/config/base-url";
import { createContext } from "@/lib/features/common/service";
import { createAdminFromSettings, issueSetupLink } from "@/lib/features/auth/sign-in/first-admin";
import { pageHandler } from "./pages";
import { SIGN_IN_PATHS, signInRoutes } from "./sign-in/routes";

/** A client that stalls would otherwise hold the process past the 30 s that most platforms allow after SIGTERM. */
const DRAIN_LIMIT_MS = 20_000;

await runProcess("web", async (runtime) => {
  const { db, settings } = runtime;
  await createAdminFromSettings(runtime);
  const context = createContext(runtime);
  const api = getRequestListener(createApi(context).fetch, { overrideGlobalObjects: true });
  const signIn = getRequestListener(signInRoutes(context).fetch);
  // Longer than a load balancer's usual 60 s idle timeout, so that the load balancer never reuses a closed connection.
  const server = createServer({ keepAliveTimeout: 65_000 });
  const pages = pageHandler(server, runtime);
  server.on("request", (request, response) => {
    if (!server.listening) response.setHeader("connection", "close");
    void (API_PATHS.test(request.url!) ? api : SIGN_IN_PATHS.test(request.url!) ? signIn : pages)(
      request,
      response,
    );
  });

  const port = await listen(server, settings.host, settings.port, "PORT");
  // A launcher prints its own link.
  const setupLink = !process.send && (await issueSetupLink(db, publicBaseUrl({ ...settings, port })));
  if (setupLink) console.error(`To create the first admin, open this link within an hour: ${setupLink}`);

  return {
    port,
    async drain() {
      context.longPolls.close();
      const closing = setInterval(() => server.closeIdleConnections(), 100);
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_LIMIT_MS);
      await once(server.close(), "close");
      clearTimeout(deadline);
      clearInterval(closing);
    },
  };
});
