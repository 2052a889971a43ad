import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { classifyAddress } from "@/lib/platform/http-client/guard/address-class";

/** A source is the operator's own system, so private and loopback addresses are allowed. */
export const isAllowedAddress = (address: string) => classifyAddress(address, []) !== "blocked";

const blockedError = (subject: string) =>
  new Error(`${subject} a link-local, cloud metadata or other special address. Use another host.`);

/** Call before each connection: Node.js skips `lookup` for a host that is an address. */
export function checkHost(host: string): void {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  if (isIP(address) && !isAllowedAddress(address)) throw blockedError(`${host} is`);
}

/** The `lookup` option of a socket. Checking as the socket connects leaves no time for the name to change. */
export const guardedLookup: LookupFunction = (host, options, done) => {
  lookup(host, { ...options, all: true }, (error, found) => {
    if (error) return done(error, []);
    const allowed = found.filter(({ address }) => isAllowedAddress(address));
    if (!allowed[0]) done(blockedError(`${host} points to`), []);
    else if (options.all) done(null, allowed);
    else done(null, allowed[0].address, allowed[0].family);
  });
};
