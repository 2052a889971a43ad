import { randomUUID } from "node:crypto";
import { serialize } from "hono/utils/cookie";
import { cookieFor } from "@/lib/features/auth/sign-in/cookie";
import { localUrl } from "@/lib/platform/config/base-url";
import type { Runtime } from "@/lib/platform/process/runtime";
import { startSession } from "@/lib/features/auth/sign-in/sessions";
import { withRuntime } from "@/cli/admin/database";
import { listen } from "./listener";
import { findUserByEmail } from "@/lib/features/auth/users/find-by-email";

export const DEMO_ADMIN = "admin@example.com";

/**
 * Returns a secret link that signs the admin in. The launcher serves the link, so the web process needs no such
 * route; this works because cookies ignore ports. Each request starts a new session, so the link still works after
 * a sign-out.
 */
export async function serveSignInLink(settings: Runtime["settings"]): Promise<string> {
  const path = `/${randomUUID()}`;
  const { name, options } = cookieFor(settings, "session");
  const newSession = () =>
    withRuntime(settings, async ({ db }) => {
      const admin = await findUserByEmail(db, DEMO_ADMIN);
      if (!admin) throw new Error("The demo's admin user was deleted.");
      return startSession(db, admin);
    });
  const origin = await listen((request, response) => {
    if (request.url !== path) return void response.writeHead(404).end("Use the link that the demo printed.");
    newSession().then(
      (token) =>
        response
          .writeHead(303, {
            location: `${localUrl(settings)}/admin`,
            "set-cookie": serialize(name, token, options),
          })
          .end(),
      () => response.writeHead(503).end(`Cannot sign in as ${DEMO_ADMIN}. Start the demo again.`),
    );
  });
  return origin + path;
}
