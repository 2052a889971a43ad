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

/** One request's dealings with next-auth, which would turn a refusal into a bare code in a URL. */
export interface SignInState {
  address: string;
  /** The link that a single sign-on was started from. */
  link: object | undefined;
  failure?: unknown;
  choices?: AccountChoice[];
}

/**
 * A session is a row in Postgres, so that it can be ended. Next-auth allows passwords only with sessions of its own
 * encoding, so the row's token travels as their `sub`, and is all that the cookie holds.
 */
export function authOptions(context: Context, visit: SignInState): AuthOptions {
  const { db, log, settings, vault } = context;
  const noteFailure = (error: unknown): never => {
    throw (visit.failure = error);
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
      const outcome = await signIn(fields).catch(noteFailure);
      if (typeof outcome === "string") return { id: outcome };
      visit.choices = outcome;
      return null;
    },
  });
  const cookies = ["callbackUrl", "csrfToken", "pkceCodeVerifier", "state", "nonce"];

  return {
    secret: Buffer.from(vault.digest("next-auth")).toString("hex"),
    providers: [
      credentials("credentials", (fields) => signInWithPassword(context, fields, visit.address)),
      credentials("link", (fields) => signInWithLink(db, fields, visit.address)),
      ...(settings.oidc ? [oidcProvider(settings.oidc)] : []),
    ],
    session: { strategy: "jwt", maxAge: SESSION_S },
    cookies: {
      sessionToken: cookieFor(settings, "session"),
      ...Object.fromEntries(cookies.map((purpose) => [purpose, cookieFor(settings, purpose)])),
    },
    jwt: {
      // The short-lived cookies of a single sign-on come with a salt.
      encode: async (given) =>
        given.salt ? (await import("next-auth/jwt")).encode(given) : given.token!.sub!,
      decode: async (given) =>
        given.salt ? (await import("next-auth/jwt")).decode(given) : { sub: given.token },
    },
    callbacks: {
      async jwt({ token, account, profile }) {
        if (account?.type !== "oauth") return token;
        const { iss: oidcIssuer, sub: oidcSubject } = profile as { iss: string; sub: string };
        return { sub: await signInWithOidc(db, { oidcIssuer, oidcSubject }, visit.link).catch(noteFailure) };
      },
    },
    events: { signOut: ({ token }) => endSession(db, token.sub!).catch(noteFailure) },
    logger: {
      // The rest of what it passes can hold the provider's tokens.
      error: (code, cause) => visit.failure ?? log.warn({ code, reason: reasonOf(cause) }, "sign-in failed"),
      warn: () => {},
    },
  };
}

const reasonOf = (cause: Error | { error: Error }) => ("error" in cause ? cause.error : cause)?.message;
