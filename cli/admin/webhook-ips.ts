import ipaddr from "ipaddr.js";
import { StartupError } from "@/lib/platform/process/startup-error";
import { announceWebhookIps } from "@/lib/features/webhook-ips/announce";
import { readWebhookIps } from "@/lib/features/webhook-ips/read";
import { printFromDatabase } from "./database";

const NONE = "No list is published. Give the addresses that webhooks come from.";

export function printWebhookIps(typed: string[], atOnce: boolean): Promise<void> {
  const wanted = typed.flatMap((word) => word.split(/[\s,]+/).filter(Boolean)).map(inOneSpelling);
  if (atOnce && wanted.length === 0) throw new StartupError("With --now, give the whole list of addresses.");
  return printFromDatabase(async ({ db }) => {
    if (wanted.length > 0) await announceWebhookIps(db, wanted, Date.now(), atOnce);
    const { ips, changes } = await readWebhookIps(db, Date.now());
    const lines = ips.map((ip) => {
      const times = changes
        .filter((each) => each.ip === ip)
        .map(({ change, effective_at }) => `${change === "add" ? "from" : "until"} ${effective_at}`);
      return [ip, ...times].join("  ");
    });
    return lines.join("\n") || NONE;
  });
}

/** So that an address that is written another way is not announced as a change. */
function inOneSpelling(typed: string): string {
  const longest = typed.includes(":") ? 128 : 32;
  const cidr = typed.includes("/") ? typed : `${typed}/${longest}`;
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(cidr) && !ipaddr.IPv6.isValidCIDR(cidr)) {
    throw new StartupError(
      `${JSON.stringify(typed)} is not an address such as 203.0.113.7, or a network such as 203.0.113.0/28.`,
    );
  }
  const [address, bits] = ipaddr.parseCIDR(cidr);
  return bits === longest ? address.toString() : `${address.toString()}/${bits}`;
}
