import { forgetLinkToken } from "@/components/auth/session/link-token";
import type { AccountChoice, AccountLinkDetails } from "@/lib/contract/schemas/sign-in";
import { pageAfterSignIn } from "@/lib/contract/site";
import { ApiError } from "@/sdk";

type Fields = Record<string, string>;

async function ask<Reply>(action: string, fields?: Fields): Promise<Reply> {
  const response = await fetch(
    `/api/auth/${action}`,
    fields && { method: "POST", body: new URLSearchParams(fields) },
  );
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => undefined));
  return response.json();
}

async function askNextAuth(action: string, fields: Fields) {
  const { csrfToken } = await ask<{ csrfToken: string }>("csrf");
  return ask<{ url: string; accounts?: AccountChoice[] }>(action, { ...fields, csrfToken, json: "true" });
}

/** Never settles, so that the form stays busy until the next page has loaded. */
function leaveFor(url: string): Promise<never> {
  forgetLinkToken();
  location.replace(url);
  return new Promise(() => {});
}

const destination = () => pageAfterSignIn(new URLSearchParams(location.search).get("next"));

export const describeLink = (token: string) => ask<AccountLinkDetails>("link", { token });

export const startSession = (fields: Fields) => askNextAuth("callback/credentials", fields);

/** Settles only when there are several accounts to choose from. */
export async function signInWithPassword(fields: Fields): Promise<AccountChoice[]> {
  return (await startSession(fields)).accounts ?? leaveFor(destination());
}

export const signInWithLink = (fields: Fields) =>
  askNextAuth("callback/link", fields).then(() => leaveFor("/"));

export const signInWithProvider = (fields: Fields) =>
  askNextAuth("signin/oidc", { ...fields, callbackUrl: destination() }).then(({ url }) => leaveFor(url));

export const signOut = () => askNextAuth("signout", {}).then(() => leaveFor("/sign-in"));
