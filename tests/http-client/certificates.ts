import { KeyObject, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";
import { DAY_MS } from "@/lib/contract/durations";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

interface Request {
  issuer?: { subject: string; keys: webcrypto.CryptoKeyPair };
  names?: string[];
  notBefore?: Date;
  notAfter?: Date;
}

/** A certificate for `names`, or a CA if there are none. Without an issuer it signs itself. */
export async function issue({
  issuer,
  names = [],
  notBefore = new Date("2020-01-01T00:00:00Z"),
  notAfter = new Date(Date.now() + DAY_MS),
}: Request = {}) {
  const keys = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const subject = `CN=${webcrypto.randomUUID()}`;
  const alternatives = names.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }) as const);
  const certificate = await x509.X509CertificateGenerator.create({
    subject,
    issuer: issuer?.subject ?? subject,
    notBefore,
    notAfter,
    signingAlgorithm: ALGORITHM,
    publicKey: keys.publicKey,
    signingKey: (issuer?.keys ?? keys).privateKey,
    extensions: [
      names.length > 0
        ? new x509.SubjectAlternativeNameExtension(alternatives)
        : new x509.BasicConstraintsExtension(true, undefined, true),
    ],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return { subject, keys, key, cert: `${certificate.toString("pem")}\n` };
}
