import { hash, randomBytes } from "node:crypto";

const PREFIXES = { apiKey: "hh_", portalLink: "hhp_", session: "hhs_", accountLink: "hha_" };

type Kind = keyof typeof PREFIXES;
export type TokenHash = Buffer<ArrayBuffer>;

export const newToken = (kind: Kind) => PREFIXES[kind] + randomBytes(24).toString("hex");

export const isToken = (kind: Kind, token: string) => token.startsWith(PREFIXES[kind]);

/** A fast hash is enough, since a token is random and long. */
export const hashToken = (token: string) => hash("sha256", token, "buffer") as TokenHash;
