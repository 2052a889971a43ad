import type { TlsIdentity } from "@/lib/platform/http-client/tls-identity";

export interface ConnectTarget {
  origin: string;
  /** A name, or an address without brackets. */
  host: string;
  port: number;
  secure: boolean;
  identity: TlsIdentity | undefined;
}

/** URL turns every notation of an address (decimal, octal, hex, short) into the canonical form. */
export function connectTargetOf(origin: string, identity?: TlsIdentity): ConnectTarget {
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
