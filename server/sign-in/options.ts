import type { AuthOptions } from "next-auth";
import type { Provider } from "next-auth/providers/index";
import { cookieFor } from "@/lib/features/auth/sign-in/cookie";
import type { AccountChoice } from "@/lib/contract/schemas/sign-in";
import type { Context } from "@/lib/features/common/service";
import { endSession, SESSION_S } from "@/lib/features/auth/sign-in/sessions";
import { signInWithLink } from "@/lib/features/auth/sign-in/with-link";
import { signInWithOidc } from "@/lib/features/auth/sign-in/with-oidc";
import { signInWithPassword } from "@/lib/features/auth/sign-in/with-password";
import { oidcProvider } from "./oidc";

/** Carries a sign-in request's results past next-auth, which would reduce an error to a code in a URL. */
export interface SignInState {
  address: string;
  /** The link that a single sign-on was started from. */
  link: object | undefined;
  failure?: unknown;
  choices?: AccountChoice[];
}

/**
 * A session is a row in Postgres, so that it can be revoked. Next-auth allows passwords only with JWT sessions, so the
 * row's token is passed as the JWT's `sub`, and the cookie holds only that token.
 */
export function authOptions(context: Context, state: SignInState): AuthOptions {
  const { db, log, settings, vault } = context;
  const recordFailure = (error: unknown): never => {
    throw (state.failure = error);
  };
  const credentials = (
    id: string,
    signIn: (fields: unknown) => Promise<string | AccountChoice[]>,
  ): Provider => ({
    id,
    name: id,
    type: "credentials",
    credentials: {},
    async authorize(fields) {
      const outcome = await signIn(fields).catch(recordFailure);
      if (typeof outcome === "string") return { id: outcome };
      state.choices = outcome;
      return null;
    },
  });
  const cookies = ["callbackUrl", "csrfToken", "pkceCodeVerifier", "state", "nonce"];

  return {
    secret: Buffer.from(vault.digest("next-auth")).toString("hex"),
    providers: [
      credentials("credentials", (fields) => signInWithPassword(context, fields, state.address)),
      credentials("link", (fields) => signInWithLink(db, fields, state.address)),
      ...(settings.oidc ? [oidcProvider(settings.oidc)] : []),
    ],
    session: { strategy: "jwt", maxAge: SESSION_S },
    cookies: {
      sessionToken: cookieFor(settings, "session"),
      ...Object.fromEntries(cookies.map((purpose) => [purpose, cookieFor(settings, purpose)])),
    },
    jwt: {
      // The short-lived cookies of a single sign-on come with a salt.
      encode: async (params) =>
        params.salt ? (await import("next-auth/jwt")).encode(params) : params.token!.sub!,
      decode: async (params) =>
        params.salt ? (await import("next-auth/jwt")).decode(params) : { sub: params.token },
    },
    callbacks: {
      async jwt({ token, account, profile }) {
        if (account?.type !== "oauth") return token;
        const { iss: oidcIssuer, sub: oidcSubject } = profile as { iss: string; sub: string };
        return {
          sub: await signInWithOidc(db, { oidcIssuer, oidcSubject }, state.link).catch(recordFailure),
        };
      },
    },
    events: { signOut: ({ token }) => endSession(db, token.sub!).catch(recordFailure) },
    logger: {
      // Logs only the message, because the rest of the cause can contain the provider's tokens.
      error: (code, cause) => state.failure ?? log.warn({ code, reason: reasonOf(cause) }, "sign-in failed"),
      warn: () => {},
    },
  };
}

const reasonOf = (cause: Error | { error: Error }) => ("error" in cause ? cause.error : cause)?.message;
