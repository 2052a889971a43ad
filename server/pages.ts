import { Server, type IncomingMessage, type ServerResponse } from "node:http";
import { PACKAGE_ROOT } from "@/lib/platform/config/package-root";
import type { Runtime } from "@/lib/platform/process/runtime";
import { setPageHeaders } from "./page-headers";

const DEV = process.env.HOOKHAUL_DEV === "1";

/** Next.js loads with the first page, so a process that only serves the API starts sooner and stays smaller. */
export function pageHandler(server: Server, { log, settings }: Runtime) {
  let loading: ReturnType<typeof loadNext> | undefined;
  return async (request: IncomingMessage, response: ServerResponse) => {
    setPageHeaders(request, response, settings, DEV);
    // Next.js would respond with 200, which a publisher with a wrong URL would treat as success. Its dev tools need
    // POST.
    if (!DEV && request.method !== "GET" && request.method !== "HEAD") {
      response.writeHead(405, { allow: "GET, HEAD", "content-type": "text/plain" });
      return void response.end("This path is not an API route. API routes start with /v1. See /reference.");
    }
    // Browsers ask for this while Next.js replaces the page's icon link, and log a 404 as an error.
    if (request.url === "/favicon.ico") return void response.writeHead(204).end();
    try {
      const handle = await (loading ??= loadNext(server));
      await handle(request, response);
    } catch (err) {
      log.error({ err }, "page failed");
      if (!response.headersSent) response.writeHead(500, { "content-type": "text/plain" });
      response.end("Hookhaul failed to serve this page. See the server log for the cause.");
    }
  };
}

async function loadNext(server: Server) {
  // Next.js takes over every request with an Upgrade header on the server it is given, for hot reloading.
  // Java's HttpClient sends that header with ordinary API calls, so in production Next.js gets an idle server.
  const httpServer = DEV ? server : new Server();
  if (DEV) endUpgradesOnClose(server);
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  const { default: next } = await import("next");
  const app = next({ dir: PACKAGE_ROOT, dev: DEV, webpack: true, httpServer });
  await app.prepare();
  return app.getRequestHandler();
}

/** An open tab's hot-reload socket never ends by itself, and would delay every restart. */
function endUpgradesOnClose(server: Server): void {
  server.on("upgrade", (_request, socket) => {
    const watch = setInterval(() => server.listening || socket.destroy(), 100);
    socket.on("close", () => clearInterval(watch));
  });
}
