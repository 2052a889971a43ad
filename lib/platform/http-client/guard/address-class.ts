import ipaddr from "ipaddr.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = [Address, number];

/** `allowed` is inside HOOKHAUL_ALLOW_NETWORKS. No setting allows a `blocked` address. */
type AddressClass = "public" | "allowed" | "private" | "blocked";

export function parseNetworks(cidrs: string[]): Network[] {
  return cidrs.map((cidr) => {
    const [address, bits] = ipaddr.parseCIDR(cidr);
    const isMapped = address instanceof ipaddr.IPv6 && address.isIPv4MappedAddress() && bits >= 96;
    return isMapped ? [address.toIPv4Address(), bits - 96] : [address, bits];
  });
}

const BLOCKED_RANGES = new Set(["unspecified", "linkLocal", "multicast", "broadcast"]);

/** Cloud metadata services outside the link-local ranges. */
const METADATA = parseNetworks([
  "100.100.100.200/32", // Alibaba
  "168.63.129.16/32", // Azure
  "192.0.0.192/32", // Oracle
  "fd00:c1::a9fe:a9fe/128", // Oracle
  "fd00:ec2::/32", // AWS
  "fd20:ce::254/128", // Google
]);

const GLOBAL_IPV6 = parseNetworks(["2000::/3"]);
const NAT64 = parseNetworks(["64:ff9b::/96"]);
const SIX_TO_FOUR = parseNetworks(["2002::/16"]);
/** Never public, but a translator on the local network may deliver these to their last four bytes. */
const LOCALLY_TRANSLATED = parseNetworks(["::/96", "::ffff:0:0:0/96", "64:ff9b:1::/48"]);

export function classifyAddress(text: string, allowed: Network[]): AddressClass {
  if (!ipaddr.isValid(text)) return "blocked";
  const address = ipaddr.process(text);
  const embedded = embeddedIpv4(address);
  if (isAlwaysBlocked(address) || (embedded && isAlwaysBlocked(embedded))) return "blocked";
  if (within(address, allowed)) return "allowed";
  return isPublic(embedded && !within(address, LOCALLY_TRANSLATED) ? embedded : address)
    ? "public"
    : "private";
}

function embeddedIpv4(address: Address): Address | null {
  if (within(address, SIX_TO_FOUR)) return ipaddr.fromByteArray(address.toByteArray().slice(2, 6));
  const translated = within(address, NAT64) || within(address, LOCALLY_TRANSLATED);
  return translated && address.range() !== "loopback"
    ? ipaddr.fromByteArray(address.toByteArray().slice(12))
    : null;
}

function isAlwaysBlocked(address: Address): boolean {
  return BLOCKED_RANGES.has(address.range()) || within(address, METADATA);
}

function isPublic(address: Address): boolean {
  return address.range() === "unicast" && (address.kind() === "ipv4" || within(address, GLOBAL_IPV6));
}

function within(address: Address, networks: Network[]): boolean {
  return networks.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));
}
