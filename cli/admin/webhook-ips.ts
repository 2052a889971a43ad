import ipaddr from "ipaddr.js";
import { StartupError } from "@/lib/platform/process/startup-error";
import { announceWebhookIps } from "@/lib/features/webhook-ips/announce";
import { readWebhookIps } from "@/lib/features/webhook-ips/read";
import { printFromDatabase } from "./database";

const NO_LIST = "No list is published. Give the addresses that webhooks come from.";

export function printWebhookIps(input: string[], immediately: boolean): Promise<void> {
  const addresses = input.flatMap((word) => word.split(/[\s,]+/).filter(Boolean)).map(normalizeAddress);
  if (immediately && addresses.length === 0)
    throw new StartupError("With --now, give the whole list of addresses.");
  return printFromDatabase(async ({ db }) => {
    if (addresses.length > 0) await announceWebhookIps(db, addresses, Date.now(), immediately);
    const { ips, changes } = await readWebhookIps(db, Date.now());
    const lines = ips.map((ip) => {
      const times = changes
        .filter((each) => each.ip === ip)
        .map(({ change, effective_at }) => `${change === "add" ? "from" : "until"} ${effective_at}`);
      return [ip, ...times].join("  ");
    });
    return lines.join("\n") || NO_LIST;
  });
}

/** A different notation for the same address must not be announced as a change. */
function normalizeAddress(input: string): string {
  const maxBits = input.includes(":") ? 128 : 32;
  const cidr = input.includes("/") ? input : `${input}/${maxBits}`;
  if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(cidr) && !ipaddr.IPv6.isValidCIDR(cidr)) {
    throw new StartupError(
      `${JSON.stringify(input)} is not an address such as 203.0.113.7, or a network such as 203.0.113.0/28.`,
    );
  }
  const [address, bits] = ipaddr.parseCIDR(cidr);
  return bits === maxBits ? address.toString() : `${address.toString()}/${bits}`;
}
