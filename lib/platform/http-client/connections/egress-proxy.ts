import { request } from "node:http";
import { connect, isIP, isIPv6, type Socket } from "node:net";
import { unescape } from "node:querystring";
import { connect as connectTls } from "node:tls";
import { connectTargetOf } from "./connect-target";
import { codeOf, CONNECT_TIMEOUT_MS, OutboundError } from "@/lib/platform/http-client/failures";
import type { SocketOpener } from "./happy-eyeballs";
import { HealthCheck } from "@/lib/platform/http-client/health-check";

export interface EgressProxy {
  /** Opens a tunnel. The proxy is given an address, never a name that it might resolve differently. */
  open: SocketOpener;
  health: HealthCheck;
}

export function egressProxyAt(proxyUrl: string, ca: string | undefined): EgressProxy {
  const { origin, username, password } = new URL(proxyUrl);
  const { secure, host, port } = connectTargetOf(origin);
  const credentials = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64");
  const authorization = username || password ? { "proxy-authorization": `Basic ${credentials}` } : {};
  const servername = isIP(host) ? undefined : host;
  const connectToProxy = () =>
    (secure ? connectTls({ host, port, servername, ca }) : connect({ host, port })).setNoDelay();

  const open: SocketOpener = (address, targetPort, settle) => {
    const socket = connectToProxy();
    const path = `${isIPv6(address) ? `[${address}]` : address}:${targetPort}`;
    request({
      method: "CONNECT",
      path,
      headers: { host: path, ...authorization },
      createConnection: () => socket,
    })
      .on("connect", ({ statusCode = 0 }) => settle(statusCode < 300 ? undefined : tunnelFailure(statusCode)))
      .on("error", (error) =>
        settle(proxyFailure(`could not be used (${codeOf(error)}). Tell the operator.`)),
      )
      .end();
    // Once the tunnel is open, nothing listens for errors until the socket's next user does.
    return socket.on("error", () => socket.destroy());
  };
  return { open, health: new HealthCheck(() => isResponding(connectToProxy(), new URL(origin).host)) };
}

/** The request targets the proxy itself. Any response, or closing the connection, shows that the proxy is up. */
function isResponding(socket: Socket, host: string): Promise<boolean> {
  return new Promise<boolean>((resolve) => {
    socket.unref().setTimeout(CONNECT_TIMEOUT_MS);
    for (const event of ["data", "end"]) socket.on(event, () => resolve(true));
    for (const event of ["error", "timeout"]) socket.on(event, () => resolve(false));
    socket.write(`OPTIONS * HTTP/1.1\r\nhost: ${host}\r\nmax-forwards: 0\r\nconnection: close\r\n\r\n`);
  }).finally(() => socket.destroy());
}

export const proxyTimeout = () => proxyFailure("did not respond. Tell the operator.");

function tunnelFailure(status: number): OutboundError {
  if (status === 407)
    return proxyFailure(
      "rejected the configured credentials (407). Ask the operator to check HOOKHAUL_EGRESS_PROXY.",
    );
  if (status < 500)
    return proxyFailure(`blocked this destination (${status}). Ask the operator to allow it.`);
  return new OutboundError(
    "unreachable",
    `The egress proxy could not reach the receiver (${status}). Check that the receiver is up and that its firewall allows webhooks.`,
  );
}

const proxyFailure = (problem: string) => new OutboundError("proxy_failure", `The egress proxy ${problem}`);
