import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Log } from "@/lib/infra/log";
import { PACKAGE_ROOT } from "@/lib/infra/package-root";
import { setPageHeaders } from "./page-headers";

const DEV = process.env.HOOKHAUL_DEV === "1";

/** Next.js loads with the first page, so a process that only serves the API starts sooner and stays smaller. */
export function pageHandler(server: Server, log: Log) {
  let loading: ReturnType<typeof loadNext> | undefined;
  return async (request: IncomingMessage, response: ServerResponse) => {
    setPageHeaders(request, response, DEV);
    try {
      const handle = await (loading ??= loadNext(server));
      await handle(request, response);
    } catch (err) {
      log.error({ err }, "page failed");
      if (!response.headersSent) response.writeHead(500, { "content-type": "text/plain" });
      response.end("Hookhaul failed to serve this page. Its log has the cause.");
    }
  };
}

async function loadNext(httpServer: Server) {
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  const { default: next } = await import("next");
  const app = next({ dir: PACKAGE_ROOT, dev: DEV, webpack: true, httpServer });
  await app.prepare();
  return app.getRequestHandler();
}
