import { request } from "node:http";
import { connect, isIP, isIPv6 } from "node:net";
import { unescape } from "node:querystring";
import { connect as connectTls } from "node:tls";
import { destinationOf } from "./destination";
import { codeOf, OutboundError } from "./failures";
import type { Opener } from "./happy-eyeballs";

/** Less than a whole dial may take, or the receiver would be blamed for the proxy's silence. */
const REACH_PROXY_MS = 4000;

/** Opens tunnels through the operator's proxy. It is given an address, never a name that it might resolve otherwise. */
export function tunnelsThrough(proxyUrl: string, ca: string | undefined): Opener {
  const { origin, username, password } = new URL(proxyUrl);
  const { secure, ...proxy } = destinationOf(origin);
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64");
  const authorization = username || password ? { "proxy-authorization": `Basic ${login}` } : {};
  const servername = isIP(proxy.host) ? undefined : proxy.host;

  return (address, port, settle) => {
    const to = { host: proxy.host, port: proxy.port };
    const socket = (secure ? connectTls({ ...to, servername, ca }) : connect(to)).setNoDelay();
    const silence = setTimeout(
      () => settle(proxyFailure("did not accept a connection. Tell the operator.")),
      REACH_PROXY_MS,
    );
    for (const event of [secure ? "secureConnect" : "connect", "close"])
      socket.once(event, () => clearTimeout(silence));
    const path = `${isIPv6(address) ? `[${address}]` : address}:${port}`;
    request({
      method: "CONNECT",
      path,
      headers: { host: path, ...authorization },
      createConnection: () => socket,
    })
      .on("connect", ({ statusCode = 0 }) => settle(statusCode < 300 ? undefined : refusal(statusCode)))
      .on("error", (error) =>
        settle(proxyFailure(`could not be used (${codeOf(error)}). Tell the operator.`)),
      )
      .end();
    // Once it is a tunnel, the request no longer listens, and its next user does not listen yet.
    return socket.on("error", () => socket.destroy());
  };
}

function refusal(status: number): OutboundError {
  if (status === 407)
    return proxyFailure("refused its login (407). Ask the operator to check HOOKHAUL_EGRESS_PROXY.");
  if (status < 500)
    return proxyFailure(`refused this destination (${status}). Ask the operator to allow it.`);
  return new OutboundError(
    "unreachable",
    `The egress proxy could not reach the receiver (${status}). Check that it is up and that its firewall lets webhooks in.`,
  );
}

const proxyFailure = (what: string) => new OutboundError("proxy_failure", `The egress proxy ${what}`);
