import { Hono, type Context as HonoContext } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { StatusCode } from "hono/utils/http-status";
import type { ApiEnv } from "@/lib/api/env";
import { problemResponse } from "@/lib/api/problem";
import { readBody } from "@/lib/api/v1/read-body";
import { clientAddressOf, baseUrlOf, checkOrigin, sessionTokenOf } from "@/lib/api/request-auth";
import { cookieFor } from "@/lib/features/auth/sign-in/cookie";
import { forbidden, HookhaulError } from "@/lib/contract/errors";
import { pageAfterSignIn } from "@/lib/contract/site";
import type { Context } from "@/lib/features/common/service";
import { requestPasswordReset } from "@/lib/features/auth/sign-in/forgot-password";
import { checkLink, describeLink } from "@/lib/features/auth/sign-in/with-link";
import { runNextAuth } from "./next-auth";
import { authOptions, type SignInState } from "./options";

export const SIGN_IN_PATHS = /^\/(api\/auth\/|(\?|$))/;

const FORM_BYTES = 16 * 1024;
const SINGLE_SIGN_ON_S = 15 * 60;

/** The next-auth routes that the pages use, and the redirect from `/` to the portal, the admin pages or sign-in. */
export function signInRoutes(context: Context): Hono<ApiEnv> {
  const { db, log, settings } = context;
  const linkCookie = cookieFor(settings, "link");

  async function formOf({ env: { incoming } }: HonoContext<ApiEnv>): Promise<Record<string, string>> {
    checkOrigin(settings, incoming);
    const form = Object.fromEntries(new URLSearchParams(await readBody(incoming, FORM_BYTES)));
    return { ...form, callbackUrl: pageAfterSignIn(form.callbackUrl) };
  }

  async function callNextAuth(c: HonoContext<ApiEnv>, body: Record<string, string> = {}, link?: object) {
    const { incoming } = c.env;
    const state: SignInState = { address: clientAddressOf(settings, incoming), link };
    const url = new URL(incoming.url!, baseUrlOf(settings, incoming));
    url.searchParams.delete("callbackUrl");
    const request = { method: c.req.method, url, cookies: getCookie(c), body };
    const { status, headers, json } = await runNextAuth(request, authOptions(context, state));
    if (state.failure) throw state.failure;
    if (state.choices) return c.json({ accounts: state.choices });
    // Next-auth reports any other error by redirecting to one of its own pages.
    const location = headers.get("Location") ?? (json as { url?: string } | undefined)?.url;
    if (String(location).startsWith(`${url.origin}/api/auth/`)) {
      throw c.req.path.endsWith("/oidc")
        ? new HookhaulError(
            "unavailable",
            "Single sign-on failed. Try again, or ask an admin to check the server log.",
          )
        : forbidden("This form is out of date. Allow cookies and reload the page.");
    }
    for (const [name, values] of headers)
      for (const value of [values].flat()) c.header(name, value, { append: true });
    return c.newResponse(json ? JSON.stringify(json) : null, status as StatusCode, {
      "content-type": "application/json",
    });
  }

  const app = new Hono<ApiEnv>();
  app.use(async (c, next) => {
    await next();
    c.header("cache-control", "no-store");
  });
  app.get("/", async (c) => {
    const token = sessionTokenOf(settings, c.env.incoming);
    const actor = token && (await context.authenticator.bySession(token).catch(() => undefined));
    return c.redirect(actor ? (actor.tenant ? "/portal" : "/admin") : "/sign-in");
  });
  app.all("/", () => {
    const detail = "This path is not an API route. API routes start with /v1. See /reference.";
    return problemResponse(new HookhaulError("method_not_allowed", detail), log, { allow: "GET, HEAD" });
  });
  app.get("/api/auth/csrf", (c) => callNextAuth(c));
  app.post("/api/auth/link", async (c) => c.json(await describeLink(db, await formOf(c))));
  for (const action of ["callback/credentials", "callback/link", "signout"]) {
    app.post(`/api/auth/${action}`, async (c) => callNextAuth(c, await formOf(c)));
  }

  if (settings.smtpUrl) {
    app.post("/api/auth/forgot-password", async (c) => {
      await requestPasswordReset(context, await formOf(c), clientAddressOf(settings, c.env.incoming));
      return c.json({}, 202);
    });
  }

  if (settings.oidc) {
    app.post("/api/auth/signin/oidc", async (c) => {
      const form = await formOf(c);
      const link = form.token === undefined ? undefined : await checkLink(db, form);
      const savedLink = link ? new URLSearchParams({ token: link.token, email: link.email }).toString() : "";
      setCookie(c, linkCookie.name, savedLink, {
        ...linkCookie.options,
        maxAge: link ? SINGLE_SIGN_ON_S : 0,
      });
      return callNextAuth(c, form);
    });
    app.get("/api/auth/callback/oidc", async (c) => {
      const savedLink = deleteCookie(c, linkCookie.name, linkCookie.options);
      const link = savedLink ? Object.fromEntries(new URLSearchParams(savedLink)) : undefined;
      return callNextAuth(c, {}, link).catch((err: unknown) => {
        if (!(err instanceof HookhaulError)) log.error({ err }, "sign-in failed");
        return c.redirect(`/sign-in?error=${err instanceof HookhaulError ? err.code : "unavailable"}`);
      });
    });
  }

  app.notFound(({ req }) =>
    problemResponse(new HookhaulError("not_found", `There is no route ${req.path}.`), log),
  );
  app.onError((error) => problemResponse(error, log));
  return app;
}
