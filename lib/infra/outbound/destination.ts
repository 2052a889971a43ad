import type { Identity } from "./identity";

export interface Destination {
  origin: string;
  /** A name, or an address without brackets. */
  host: string;
  port: number;
  secure: boolean;
  identity: Identity | undefined;
}

/** URL turns every spelling of an address (decimal, octal, hex, short) into the usual one. */
export function destinationOf(origin: string, identity?: Identity): Destination {
  const { protocol, hostname, port } = new URL(origin);
  const secure = protocol === "https:";
  return {
    origin,
    host: hostname.replace(/^\[|\]$/g, ""),
    port: Number(port || (secure ? 443 : 80)),
    secure,
    identity,
  };
}
