import { StartupError } from "@/lib/platform/process/startup-error";

/** pg ignores `schema`, and gives the others another meaning than psql does. */
const HOOKHAUL_PARAMETERS = /^(schema|ssl|sslmode|sslrootcert|sslcert|sslkey|sslpassword)(=|$)/;
const MAX_NAME_BYTES = 63;

/** Splits DATABASE_URL into what pg reads and what Hookhaul reads. `URL` would reject a URL that names a Unix socket. */
export function parseDatabaseUrl(url: string) {
  const [base, query = ""] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const schema = parameters.get("schema") || undefined;
  if (schema && Buffer.byteLength(schema) > MAX_NAME_BYTES) {
    throw new StartupError(
      `The schema in DATABASE_URL has too long a name. Use at most ${MAX_NAME_BYTES} bytes.`,
    );
  }
  const rest = query.split("&").filter((parameter) => !HOOKHAUL_PARAMETERS.test(parameter));
  return { connectionString: `${base}?${rest.join("&")}`, schema, parameters };
}
