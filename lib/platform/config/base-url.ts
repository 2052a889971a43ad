import { isIPv6 } from "node:net";
import type { Settings } from "./settings";

const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

/** Where the web process is reached from its own machine. */
export function localUrl(settings: Pick<Settings, "host" | "port">): string {
  const host = LOOPBACK_OF[settings.host] ?? settings.host;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${settings.port}`;
}

/** For links that are built outside a request. */
export const publicBaseUrl = (settings: Settings) => settings.publicUrl ?? localUrl(settings);
