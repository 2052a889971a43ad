import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createSecureContext, rootCertificates, type ConnectionOptions, type SecureContext } from "node:tls";
import { StartupError } from "@/lib/platform/process/startup-error";

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/** Debian and Alpine, Red Hat, SUSE, macOS. Node.js 20 cannot ask the system for its store. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** Parsing a CA bundle takes longer than connecting. The key is the files' content, which may be rotated. */
const contexts = new Map<string, SecureContext>();

/** How to connect, in the order to try, with `sslmode` and `sslrootcert` as psql means them. False is without TLS. */
export function tlsChoices(parameters: URLSearchParams): (ConnectionOptions | false)[] {
  const given = (name: string) => parameters.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  const root = given("sslrootcert");
  const mode = modeOf(parameters, root);
  if (mode === "disable") return [false];

  const rootFile = root ?? [join(homedir(), ".postgresql", "root.crt")].find(existsSync);
  if (mode === "verify-ca" && !rootFile) {
    throw new StartupError(
      "DATABASE_URL has sslmode=verify-ca and no certificate authority. Add sslrootcert=<file>, or use sslmode=verify-full.",
    );
  }
  const verifies = rootFile !== undefined || mode === "verify-full";
  const files = {
    ca: root === "system" ? systemCas() : read("sslrootcert", rootFile),
    cert: read("sslcert", given("sslcert")),
    key: read("sslkey", given("sslkey")),
    passphrase: given("sslpassword"),
  };
  const key = JSON.stringify(files);
  if (!contexts.has(key)) contexts.set(key, createSecureContext(files));
  const tls = {
    secureContext: contexts.get(key),
    rejectUnauthorized: verifies,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  return mode === "prefer" ? [tls, false] : mode === "allow" ? [false, tls] : [tls];
}

function modeOf(parameters: URLSearchParams, root: string | undefined): string {
  // `ssl` and `no-verify` are node-postgres's names, which some providers put in their URLs.
  const ssl = parameters
    .get("ssl")
    ?.replace(/^(true|1)$/, "verify-full")
    .replace(/^(false|0)$/, "disable");
  const defaultMode = root === "system" ? "verify-full" : root ? "require" : "prefer";
  const mode = (parameters.get("sslmode") || ssl || process.env.PGSSLMODE || defaultMode).replace(
    "no-verify",
    "require",
  );
  if (!SSL_MODES.includes(mode)) {
    throw new StartupError(`DATABASE_URL has sslmode=${mode}. Use one of ${SSL_MODES.join(", ")}.`);
  }
  if (root === "system" && mode !== "verify-full") {
    throw new StartupError(
      "DATABASE_URL has sslrootcert=system, which trusts any public certificate unless the host name is checked. Use sslmode=verify-full with it.",
    );
  }
  return mode;
}

function systemCas(): string {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const system = read("SSL_CERT_FILE", SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync));
  return [system ?? rootCertificates, read("NODE_EXTRA_CA_CERTS", NODE_EXTRA_CA_CERTS) ?? []]
    .flat()
    .join("\n");
}

function read(setting: string, file: string | undefined): string | undefined {
  try {
    return file ? readFileSync(file, "utf8") : undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new StartupError(
      `The file ${file} cannot be read (${code}). Correct ${setting}, which DATABASE_URL uses.`,
    );
  }
}
