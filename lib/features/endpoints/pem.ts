import { createPrivateKey, X509Certificate, type KeyObject } from "node:crypto";
import { invalidField } from "@/lib/contract/errors";

const BLOCK = /-----BEGIN ([A-Z\d ]{1,40})-----([^-]*)(-----END \1-----)?/g;
/** What a terminal, an email or a JSON or YAML string puts between the lines. */
const PADDING = /\\+[rnt]|\\(?=\/)|[\s\u200b"',>]/g;
const BASE64_OF_BEGIN = "LS0tLS1CRUdJTi";

/** The blocks of one kind, rewritten as OpenSSL would write them. Other blocks are ignored, and no error quotes a block. */
function blocksIn(field: string, text: string, kind: "CERTIFICATE" | "PRIVATE KEY"): string[] {
  const invalid = (message: string) => invalidField(field, message);
  const all = [...text.matchAll(BLOCK)];
  const wanted = all.filter(([, label]) => label!.endsWith(kind));
  if (wanted.length === 0) {
    const hint = `Provide the text of a PEM file, from -----BEGIN ${kind}----- on.`;
    if (all[0]) throw invalid(`The PEM text has a ${all[0][1]} block, but no ${kind}. ${hint}`);
    if (text.trim().startsWith(BASE64_OF_BEGIN))
      throw invalid("The PEM text is Base64-encoded a second time. Decode it first.");
    throw invalid(
      `The text has no BEGIN line. ${hint} Convert a .der, .p12 or .pfx file with openssl first.`,
    );
  }
  return wanted.map(([, label, body, end]) => {
    const base64 = body!.replace(PADDING, "");
    if (label!.startsWith("ENCRYPTED") || (!end && base64 === "Proc")) {
      throw invalid("This key has a passphrase. Remove it with: openssl pkey -in key.pem");
    }
    if (label!.startsWith("OPENSSH"))
      throw invalid("This key is an SSH key. Provide the key of the TLS certificate.");
    if (!end)
      throw invalid(
        `The PEM text is truncated: its -----END ${label}----- line is missing. Copy the whole file.`,
      );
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
  if (another)
    throw invalidField(field, "The PEM text has several keys. Provide only the certificate's key.");
  try {
    return createPrivateKey(block!);
  } catch {
    throw invalidField(field, `The key ${DAMAGED}`);
  }
}
