import type { KeyObject, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import { invalidField } from "@/lib/contract/errors";
import type { TlsSettings } from "@/lib/contract/schemas/endpoint-security";
import { codeOf } from "@/lib/platform/http-client/failures";
import { readCertificates, readPrivateKey } from "./pem";

const [CERT, KEY] = ["config.tls.client_cert", "config.tls.client_key"];

/** Every handshake signs with the key on the thread that delivers, so a huge key would delay every tenant. */
const RSA_BITS = { min: 2048, max: 4096 };

const pemOf = (certificates: X509Certificate[]) => [...new Set(certificates.map(String))].join("");

/** Checks the settings, and returns them in normalized form. A certificate that is `stored` may have expired since. */
export function validateTlsSettings(given: TlsSettings, stored: TlsSettings | undefined): TlsSettings {
  const { client_cert, client_key, ca, pin_sha256: pins } = given;
  return {
    ...((client_cert ?? client_key) !== undefined && clientOf(given, stored)),
    ...(ca !== undefined && { ca: pemOf(readCertificates("config.tls.ca", ca)) }),
    ...(pins !== undefined && { pin_sha256: Array.isArray(pins) ? pins.map(pinOf) : pinOf(pins) }),
  };
}

function clientOf({ client_cert, client_key }: TlsSettings, stored: TlsSettings | undefined): TlsSettings {
  if (client_cert === undefined)
    throw invalidField(CERT, "Provide the certificate that belongs to the private key, or remove both.");
  const certificates = readCertificates(CERT, client_cert);
  if (client_key === undefined)
    throw invalidField(KEY, "Provide the private key of the client certificate, or remove both.");
  const key = readPrivateKey(KEY, client_key);
  checkSize(key);
  const leaf = certificates.find((certificate) => certificate.checkPrivateKey(key));
  if (!leaf)
    throw invalidField(
      KEY,
      "This key does not belong to the client certificate. Provide a matching certificate and key.",
    );

  const pair = {
    cert: pemOf([leaf, ...certificates]),
    key: String(key.export({ type: "pkcs8", format: "pem" })),
  };
  const expiry = new Date(leaf.validTo);
  if (pair.cert !== stored?.client_cert && expiry.getTime() <= Date.now()) {
    throw invalidField(
      CERT,
      `This certificate expired on ${expiry.toISOString().slice(0, 10)}. Provide a current certificate.`,
    );
  }
  try {
    createSecureContext(pair);
  } catch (error) {
    throw invalidField(
      CERT,
      `TLS cannot use this certificate (${codeOf(error)}). Request a new certificate.`,
    );
  }
  return { client_cert: pair.cert, client_key: pair.key };
}

function checkSize({ asymmetricKeyDetails }: KeyObject): void {
  const { min, max } = RSA_BITS;
  const bits = asymmetricKeyDetails?.modulusLength ?? min;
  if (bits >= min && bits <= max) return;
  throw invalidField(KEY, `This key has ${bits} bits. Use RSA with ${min} to ${max}, or an elliptic curve.`);
}

/** Accepts a pin as curl writes it, and a fingerprint as OpenSSL or a browser shows it. */
function pinOf(given: string): string {
  const pin = given.trim().replace(/^sha-?256(\/\/|[-:=]| fingerprint=|\/(?=.{44}$))/i, "");
  const hex = pin.replace(/[\s:]/g, "");
  if (/^[\da-f]{64}$/i.test(hex)) return Buffer.from(hex, "hex").toString("base64");
  if (/^[\w+/-]{43}=?$/.test(pin)) return Buffer.from(pin, "base64").toString("base64");
  throw invalidField(
    "config.tls.pin_sha256",
    "A pin must be a SHA-256 hash: 44 characters of Base64, or 64 of hex. A SHA-1 thumbprint (40 characters) is not accepted.",
  );
}
