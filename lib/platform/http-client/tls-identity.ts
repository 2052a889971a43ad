import { hash, X509Certificate } from "node:crypto";
import { checkServerIdentity, type PeerCertificate, type SecureContextOptions } from "node:tls";
import type { TlsSettings } from "@/lib/contract/schemas/endpoint-security";

/** The client certificate, CAs and pins of a connection, and their owner. */
export interface TlsIdentity {
  id: string;
  owner: number;
  tls: TlsSettings;
}

/** Two owners never have the same identity, even with the same certificate. */
export function tlsIdentityOf(owner: number, tls: TlsSettings): TlsIdentity {
  const { client_cert, client_key, ca, pin_sha256 } = tls;
  const id = hash("sha256", JSON.stringify([owner, client_cert, client_key, ca, pin_sha256]), "base64");
  return { id, owner, tls };
}

export function contextOptionsOf({ client_cert, client_key, ca }: TlsSettings): SecureContextOptions {
  // Users configure the CA that signed the receiver's certificate, which need not be a root.
  return { cert: client_cert, key: client_key, ...(ca && { ca, allowPartialTrustChain: true }) };
}

/** Only the receiver's own certificate can match: it may send any others along with it, unchecked. */
export function pinnedTo(pins: string[]) {
  return (host: string, certificate: PeerCertificate): Error | undefined => {
    const fingerprints = [keyPinOf(certificate), hash("sha256", certificate.raw, "base64")];
    const isPinned = fingerprints.some((fingerprint) => pins.includes(fingerprint));
    return checkServerIdentity(host, certificate) ?? (isPinned ? undefined : new Error(PIN_MISMATCH));
  };
}

export const PIN_MISMATCH = "PIN_MISMATCH";

export function keyPinOf({ raw }: PeerCertificate): string {
  return hash("sha256", new X509Certificate(raw).publicKey.export({ type: "spki", format: "der" }), "base64");
}
