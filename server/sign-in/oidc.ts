import type { OAuthConfig, TokenEndpointHandler } from "next-auth/providers/oauth";
import type { Settings } from "@/lib/platform/config/settings";

type ValidateJwt = (jwt: string, expectedAlgorithm: string, ...rest: unknown[]) => Promise<unknown>;

export function oidcProvider(oidc: NonNullable<Settings["oidc"]>): OAuthConfig<{ sub: string }> {
  const { issuer, clientId, clientSecret, name } = oidc;
  return {
    id: "oidc",
    name,
    type: "oauth",
    wellKnown: `${issuer.replace(/\/+$/, "")}/.well-known/openid-configuration`,
    clientId,
    clientSecret,
    authorization: { params: { scope: "openid" } },
    token: { request: requestTokens },
    idToken: true,
    checks: ["pkce", "state", "nonce"],
    httpOptions: { timeout: 10_000 },
    profile: ({ sub }) => ({ id: sub }),
  };
}

/**
 * openid-client accepts one preconfigured signing algorithm, RS256 by default. A provider lists several and does not
 * say which one this client gets, so every listed algorithm is accepted, except `none`.
 */
const requestTokens: TokenEndpointHandler["request"] = async ({ client, provider, params, checks }) => {
  const listed = client.issuer.metadata.id_token_signing_alg_values_supported;
  const accepted: unknown[] = Array.isArray(listed) ? listed.filter((name) => name !== "none") : [];
  const validate = (client.validateJWT as ValidateJwt).bind(client);
  const validateAccepted: ValidateJwt = (jwt, defaultAlgorithm, ...rest) => {
    const { alg } = JSON.parse(Buffer.from(jwt.split(".")[0]!, "base64url").toString()) as { alg: string };
    return validate(jwt, accepted.includes(alg) ? alg : defaultAlgorithm, ...rest);
  };
  client.validateJWT = validateAccepted;
  return { tokens: await client.callback(provider.callbackUrl, params, checks) };
};
