import { clearLinkToken } from "@/components/auth/session/link-token";
import type { AccountChoice, AccountLinkDetails } from "@/lib/contract/schemas/sign-in";
import { pageAfterSignIn } from "@/lib/contract/site";
import { ApiError } from "@/sdk";

type Fields = Record<string, string>;

async function authRequest<Result>(action: string, fields?: Fields): Promise<Result> {
  const response = await fetch(
    `/api/auth/${action}`,
    fields && { method: "POST", body: new URLSearchParams(fields) },
  );
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => undefined));
  return response.json();
}

async function postWithCsrfToken(action: string, fields: Fields) {
  const { csrfToken } = await authRequest<{ csrfToken: string }>("csrf");
  return authRequest<{ url: string; accounts?: AccountChoice[] }>(action, {
    ...fields,
    csrfToken,
    json: "true",
  });
}

/** Never settles, so that the form stays busy until the next page has loaded. */
function redirectTo(url: string): Promise<never> {
  clearLinkToken();
  location.replace(url);
  return new Promise(() => {});
}

const nextPage = () => pageAfterSignIn(new URLSearchParams(location.search).get("next"));

export const describeLink = (token: string) => authRequest<AccountLinkDetails>("link", { token });

export const requestPasswordReset = (email: string) => authRequest("forgot-password", { email });

export const startSession = (fields: Fields) => postWithCsrfToken("callback/credentials", fields);

/** Settles only when there are several accounts to choose from. */
export async function signInWithPassword(fields: Fields): Promise<AccountChoice[]> {
  return (await startSession(fields)).accounts ?? redirectTo(nextPage());
}

export const signInWithLink = (fields: Fields) =>
  postWithCsrfToken("callback/link", fields).then(() => redirectTo("/"));

export const signInWithProvider = (fields: Fields) =>
  postWithCsrfToken("signin/oidc", { ...fields, callbackUrl: nextPage() }).then(({ url }) => redirectTo(url));

export const signOut = () => postWithCsrfToken("signout", {}).then(() => redirectTo("/sign-in"));
