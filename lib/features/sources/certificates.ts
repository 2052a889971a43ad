import type { SecureContextOptions } from "node:tls";
import { invalidField } from "@/lib/contract/errors";
import { readCertificates, readPrivateKey } from "@/lib/features/endpoints/pem";
import { contextOptionsOf } from "@/lib/platform/http-client/tls-identity";

/** Checks a source's PEM settings. `prefix` starts their field names, as in `tls_ca`. */
export function readTlsSettings(
  prefix: string,
  { ca, cert, key }: Record<"ca" | "cert" | "key", string | undefined>,
): SecureContextOptions {
  const [certField, keyField] = [`${prefix}_cert`, `${prefix}_key`];
  if (!cert !== !key)
    throw invalidField(cert ? keyField : certField, `Give both ${certField} and ${keyField}, or neither.`);
  const certificates = cert ? readCertificates(certField, cert) : undefined;
  const privateKey = key ? readPrivateKey(keyField, key) : undefined;
  if (privateKey && !certificates![0]!.checkPrivateKey(privateKey))
    throw invalidField(keyField, `This key does not belong to the first certificate in ${certField}.`);
  return contextOptionsOf({
    ca: ca && readCertificates(`${prefix}_ca`, ca).join(""),
    client_cert: certificates?.join(""),
    client_key: privateKey?.export({ type: "pkcs8", format: "pem" }).toString(),
  });
}
