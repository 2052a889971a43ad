import { createPrivateKey, X509Certificate, type KeyObject } from "node:crypto";
import { invalidField } from "@/lib/contract/errors";

const BLOCK = /-----BEGIN ([A-Z\d ]{1,40})-----([^-]*)(-----END \1-----)?/g;
/** What a terminal, a mail or a JSON or YAML string puts between the lines. */
const PADDING = /\\+[rnt]|\\(?=\/)|[\s\u200b"',>]/g;
const BASE64_OF_BEGIN = "LS0tLS1CRUdJTi";

/** The blocks of one kind, rewritten as OpenSSL would write them. Others are left out, and no refusal quotes any. */
function blocksIn(field: string, text: string, kind: "CERTIFICATE" | "PRIVATE KEY"): string[] {
  const refuse = (message: string) => invalidField(field, message);
  const all = [...text.matchAll(BLOCK)];
  const wanted = all.filter(([, label]) => label!.endsWith(kind));
  if (wanted.length === 0) {
    const paste = `Give the text of a PEM file, from -----BEGIN ${kind}----- on.`;
    if (all[0]) throw refuse(`This holds a ${all[0][1]} block, but no ${kind}. ${paste}`);
    if (text.trim().startsWith(BASE64_OF_BEGIN))
      throw refuse("This is PEM encoded once more as Base64. Decode it first.");
    throw refuse(`This has no BEGIN line. ${paste} Convert a .der, .p12 or .pfx file with openssl first.`);
  }
  return wanted.map(([, label, body, end]) => {
    const base64 = body!.replace(PADDING, "");
    if (label!.startsWith("ENCRYPTED") || (!end && base64 === "Proc")) {
      throw refuse("This key has a passphrase. Remove it with: openssl pkey -in key.pem");
    }
    if (label!.startsWith("OPENSSH"))
      throw refuse("This is an SSH key. Give the key of the TLS certificate.");
    if (!end) throw refuse(`This is cut short: its -----END ${label}----- line is missing. Copy all of it.`);
    return `-----BEGIN ${label}-----\n${base64.replace(/.{1,64}/g, "$&\n")}${end}\n`;
  });
}

const DAMAGED = "is damaged: a line or a character is missing or changed. Copy it again.";

export function readCertificates(field: string, text: string): X509Certificate[] {
  return blocksIn(field, text, "CERTIFICATE").map((block, index, all) => {
    try {
      return new X509Certificate(block);
    } catch {
      throw invalidField(
        field,
        `${all.length > 1 ? `Certificate ${index + 1}` : "The certificate"} ${DAMAGED}`,
      );
    }
  });
}

export function readPrivateKey(field: string, text: string): KeyObject {
  const [block, another] = blocksIn(field, text, "PRIVATE KEY");
  if (another) throw invalidField(field, "This holds several keys. Give only the certificate's own.");
  try {
    return createPrivateKey(block!);
  } catch {
    throw invalidField(field, `The key ${DAMAGED}`);
  }
}
