import { z } from "zod";
import type { OAuth2Settings } from "@/lib/contract/schemas/endpoint-security";
import type { Exchange, OutboundRequest } from "@/lib/platform/http-client/exchange";
import type { RequestFailure } from "@/lib/platform/http-client/failures";
import { parseTargetUrl } from "@/lib/platform/http-client/target-url";

const LONGEST_TOKEN = 16 * 1024;
const KEPT_REPLY_BYTES = 64 * 1024;
const USUAL_LIFE_S = 3600;

const grant = z.object({
  access_token: z
    .string()
    .max(LONGEST_TOKEN)
    .regex(/^[!-~]+$/),
  token_type: z.string().nullish(),
  // Some servers send it as a string.
  expires_in: z.coerce.number().positive().catch(USUAL_LIFE_S),
});

/** Longer text is left out rather than cut, since half a secret would escape redaction. */
const quotable = z
  .string()
  .transform((text) => /^[ -~]{1,300}$/m.exec(text)?.[0])
  .catch(undefined);
const refusal = z.object({ error: quotable, error_description: quotable });

const formEncoded = (value: string) => new URLSearchParams({ "": value }).toString().slice(1);

/** RFC 6749 has both parts form-encoded before they are joined. */
const loginOf = ({ client_id, client_secret }: OAuth2Settings) =>
  Buffer.from(`${formEncoded(client_id)}:${formEncoded(client_secret)}`).toString("base64");

/** The forms in which the client secret leaves. */
export const secretsOf = (client: OAuth2Settings) => [
  client.client_secret,
  formEncoded(client.client_secret),
  loginOf(client),
];

export function tokenRequest(
  client: OAuth2Settings,
  { headers, timeoutMs, http2 }: OutboundRequest,
): OutboundRequest {
  const { client_id, client_secret, scope, audience, resource } = client;
  const inBody = client.auth_method === "client_secret_post";
  const fields = {
    grant_type: "client_credentials",
    scope,
    audience,
    resource,
    ...(inBody && { client_id, client_secret }),
  };
  const given = Object.entries(fields).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const { origin, path } = parseTargetUrl(client.token_url);
  return {
    method: "POST",
    origin,
    path,
    headers: {
      "content-type": "application/x-www-form-urlencoded",
      accept: "application/json",
      ...(headers["user-agent"] && { "user-agent": headers["user-agent"] }),
      ...(!inBody && { authorization: `Basic ${loginOf(client)}` }),
    },
    body: Buffer.from(new URLSearchParams(given).toString()),
    timeoutMs,
    http2,
    keptBytes: KEPT_REPLY_BYTES,
  };
}

/** The token, or a sentence that says why there is none. */
export function parseTokenResponse({
  response,
  failure,
}: Exchange): { value: string; lifeMs: number } | string {
  if (!response) {
    if (failure?.type === "timeout") return TOKEN_TIMEOUT;
    return failure!.message.replace(/\b([Tt]he) receiver\b/g, "$1 token server");
  }
  const json = jsonIn(response.body);
  if (failure?.type === "redirect")
    return `The token server answered ${response.status}, a redirect. Give the final token_url.`;
  if (failure) {
    const said = Object.values(refusal.safeParse(json).data ?? {})
      .filter(Boolean)
      .join(": ");
    const remedy = response.status < 429 ? " Check the endpoint's oauth2 settings." : "";
    return `The token server answered ${response.status}${said && ` (${said})`}.${remedy}`;
  }
  const { data } = grant.safeParse(json);
  if (!data) return "The token server's reply is not JSON with a usable access_token. Check token_url.";
  if (data.token_type && data.token_type.toLowerCase() !== "bearer") {
    return "The token server gave a token whose token_type is not Bearer. Have it issue bearer tokens to this client.";
  }
  return { value: data.access_token, lifeMs: data.expires_in * 1000 };
}

export const tokenFailure = (cause: string): RequestFailure => ({
  type: "oauth2_failure",
  message: `No OAuth2 token could be used. ${cause}`,
});

export const TOKEN_TIMEOUT =
  "The token server did not answer in time. Check that it is up, or raise timeout_ms.";

function jsonIn(body: Buffer): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}
