import { connect, isIPv4, type Socket } from "node:net";
import { codeOf } from "@/lib/platform/http-client/failures";

const HEAD_START_MS = 250;
const MAX_ADDRESSES = 6;

/** Starts to connect, and calls `settle` later: with an error, or with none once connected. */
export type SocketOpener = (address: string, port: number, settle: (error?: Error) => void) => Socket;

export const openDirectly: SocketOpener = (host, port, settle) =>
  connect({ host, port, noDelay: true }, settle).on("error", settle);

/**
 * Connects to whichever address responds first (RFC 8305). Node's `autoSelectFamily` abandons an
 * address when it moves on, which fails distant hosts; here the earlier ones stay in the race.
 */
export function connectToAny(
  open: SocketOpener,
  addresses: string[],
  port: number,
  signal: AbortSignal,
): Promise<Socket> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const waiting = alternateFamilies(addresses).slice(0, MAX_ADDRESSES);
    const racing = new Set<Socket>();
    const errors: Error[] = [];
    let headStart: NodeJS.Timeout | undefined;

    const endRace = () => {
      clearTimeout(headStart);
      for (const socket of racing) socket.destroy();
      racing.clear();
    };
    const startNext = () => {
      clearTimeout(headStart);
      const host = waiting.shift();
      if (!host) {
        // "No route" for a family that this machine lacks says less than "connection refused" from the other family.
        if (racing.size === 0) reject(errors.find((error) => codeOf(error) === "ECONNREFUSED") ?? errors[0]);
        return;
      }
      const socket = open(host, port, (error) => {
        if (!racing.delete(socket)) return;
        if (error) {
          socket.destroy();
          errors.push(error);
          return startNext();
        }
        endRace();
        resolve(socket);
      });
      racing.add(socket);
      if (waiting.length > 0) headStart = setTimeout(startNext, HEAD_START_MS);
    };

    signal.addEventListener("abort", () => {
      endRace();
      reject(signal.reason);
    });
    startNext();
  });
}

/** IPv4 goes first because it is what receivers' firewalls list and what every container has. */
function alternateFamilies(addresses: string[]): string[] {
  const v4 = addresses.filter((address) => isIPv4(address));
  const v6 = addresses.filter((address) => !isIPv4(address));
  return addresses.flatMap((_, index) => [v4[index], v6[index]]).filter((address) => address !== undefined);
}
