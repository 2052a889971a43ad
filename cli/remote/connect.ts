import { localUrl } from "@/lib/platform/config/base-url";
import { parseEnvironment } from "@/lib/platform/config/settings";
import { StartupError } from "@/lib/platform/process/startup-error";
import { createClient, type Client } from "@/sdk";

export type RequestFor<Method extends (request: never) => unknown> = NonNullable<Parameters<Method>[0]>;

/** The key is not a command-line option, because arguments show in `ps` and in shell history. */
export function connect(): Client {
  const env = parseEnvironment(process.env);
  // This installation's admin key must not be sent to another installation.
  const key = env.HOOKHAUL_KEY ?? (env.HOOKHAUL_URL ? undefined : env.HOOKHAUL_ADMIN_KEY);
  if (!key)
    throw new StartupError("Set HOOKHAUL_KEY to an API key. On the server, `hookhaul admin key` makes one.");
  const url = env.HOOKHAUL_URL ?? localUrl({ host: env.HOST, port: env.PORT });
  return createClient({ url, key, retries: 3 });
}
