import { Hono } from "hono";
import { CUSTOMER_DOCS_PATH } from "@/lib/contract/customer-docs";
import { invalidField } from "@/lib/contract/errors";
import { authorize } from "@/lib/features/auth/actor";
import type { Context } from "@/lib/features/common/service";
import { readCustomerDocs } from "@/lib/features/customer-docs/read";
import type { ApiEnv } from "./env";
import { authenticateRequest, sessionTokenOf } from "./request-auth";
import { openApiDocument, type Audience } from "./v1/openapi";

const NO_STORE = { "cache-control": "no-store" };

/** The documents behind the pages /reference and /docs. */
export function docsRoutes(context: Context): Hono<ApiEnv> {
  const { settings, authenticator } = context;
  const app = new Hono<ApiEnv>();

  const documents: Partial<Record<Audience, object>> = {};
  app.get("/v1/openapi.json", async (c) => {
    const requested = c.req.query("audience");
    if (requested !== undefined && requested !== "tenant")
      throw invalidField("audience", 'Use "tenant", or omit this parameter.');
    const session = sessionTokenOf(settings, c.env.incoming);
    const user = session ? await authenticator.bySession(session).catch(() => undefined) : undefined;
    const audience = requested || user?.tenant ? "tenant" : "admin";
    return c.json((documents[audience] ??= openApiDocument(settings.publicUrl, audience)), 200, NO_STORE);
  });

  // Concurrent requests share one read, so that anonymous readers use at most one database connection.
  let reading: Promise<string> | undefined;
  app.get(CUSTOMER_DOCS_PATH, async (c) => {
    if (!settings.publicDocs) authorize(await authenticateRequest(context, c.env.incoming), "read");
    reading ??= readCustomerDocs(context)
      .then((docs) => JSON.stringify(docs))
      .finally(() => (reading = undefined));
    return c.body(await reading, 200, { "content-type": "application/json", ...NO_STORE });
  });
  return app;
}
