import { STATUS_CODES } from "node:http";
import { isIPv6 } from "node:net";
import type { AttemptErrorType } from "@/lib/contract/attempt-errors";
import type { Exchange, OutboundResponse } from "./exchange";

export const CONNECT_TIMEOUT_MS = 5000;

export type RequestFailure = NonNullable<Exchange["failure"]>;
export type ConnectPhase = "dns" | "tcp" | "tls";

/** A failure that already has its error type and message. */
export class OutboundError extends Error {
  override readonly name = "OutboundError";

  constructor(
    readonly type: AttemptErrorType,
    message: string,
  ) {
    super(message);
  }
}

export function codeOf(error: unknown): string {
  const { code } = (error ?? {}) as { code?: unknown };
  return typeof code === "string" ? code : "UNKNOWN";
}

/** Hookhaul or the operator's network is at fault, so the failure says nothing about the receiver. */
export const isInternalFailure = (failure: RequestFailure | null) =>
  failure?.type === "proxy_failure" || failure?.type === "internal_error";

const LOCAL_RESOURCES: Record<string, string> = {
  EMFILE: "file descriptors",
  ENFILE: "file descriptors",
  EADDRNOTAVAIL: "local ports",
  EADDRINUSE: "local ports",
  EAGAIN: "local ports",
  ENOBUFS: "socket buffers",
  ENOMEM: "memory",
};

/** Undefined unless the code says that this machine has run out of something. */
export function resourceFailure(code: string): OutboundError | undefined {
  const resource = LOCAL_RESOURCES[code];
  if (!resource) return undefined;
  return internalError(`The sending server ran out of ${resource} (${code}).`);
}

export const nameServerFailure = () => internalError("The sending server's DNS resolver is not working.");

const internalError = (cause: string) =>
  new OutboundError("internal_error", `${cause} The receiver is not at fault. Tell the operator.`);

export function statusFailure({ status, headers }: OutboundResponse): RequestFailure | null {
  if (status < 300) return null;
  const responded = `The receiver responded with ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}`;
  if (status < 400 && headers.location) {
    const orFollow = status === 307 || status === 308 ? ", or turn on follow_redirects" : "";
    return {
      type: "redirect",
      message: `${responded}, pointing to ${headers.location}. Redirects are not followed: use the final URL${orFollow}.`,
    };
  }
  return { type: "http_status", message: `${responded}. Only a 2xx status counts as delivered.` };
}

export function responseTimeout(timeoutMs: number): OutboundError {
  return new OutboundError(
    "timeout",
    `The receiver did not respond within ${seconds(timeoutMs)}. Respond first and process the event afterward, or raise timeout_ms.`,
  );
}

export function connectTimeout(phase: ConnectPhase, host: string, timeoutMs: number): OutboundError {
  const within = `within ${seconds(timeoutMs)}`;
  const messages = {
    dns: `The DNS lookup of ${host} got no response ${within}. Check the domain's name servers.`,
    tcp: `${host} did not accept a connection ${within}. Check that the receiver is up and that its firewall allows webhooks.`,
    tls: `${host} did not finish the TLS handshake ${within}. Check that this port serves HTTPS.`,
  };
  return new OutboundError("connect_timeout", messages[phase]);
}

export function lookupFailure(host: string, code: string): OutboundError {
  const exhausted = resourceFailure(code);
  if (exhausted) return exhausted;
  if (code === "ECANCELLED" || code === "ETIMEOUT") return connectTimeout("dns", host, CONNECT_TIMEOUT_MS);
  if (code === "ENOTFOUND") {
    return new OutboundError(
      "dns_not_found",
      `${host} has no address in DNS. Check the host name's spelling and its DNS records.`,
    );
  }
  return new OutboundError(
    "dns_failure",
    `The DNS lookup of ${host} failed (${code}). Check the domain's name servers and DNSSEC.`,
  );
}

export function isReset(error: unknown): boolean {
  return (
    ["ECONNRESET", "ECONNABORTED", "EPIPE", "UND_ERR_SOCKET"].includes(codeOf(error)) && !isNotHttp(error)
  );
}

function isNotHttp(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  // undici throws an assertion error on a status below 100, or on a 101 that upgrades nothing.
  const names = ["HTTPParserError", "ResponseContentLengthMismatchError", "AssertionError"];
  return names.includes(error.name) || error.message === "bad response" || error.message === "bad upgrade";
}

/** Only an error's code is quoted: Node's own messages hold the address that a name resolved to. */
export function describeError(error: unknown): RequestFailure {
  if (error instanceof OutboundError) return { type: error.type, message: error.message };
  if (isReset(error)) {
    return {
      type: "connection_reset",
      message:
        "The receiver closed the connection without responding. Check its logs and any proxy in front of it.",
    };
  }
  if (isNotHttp(error)) {
    return {
      type: "invalid_response",
      message:
        "The response was not valid HTTP/1.1. Check the URL's port, and whether it needs http:// or https://.",
    };
  }
  const code = codeOf(error);
  // A machine without IPv6 gives the same code as one that has run out of ports.
  if (code === "EADDRNOTAVAIL" && isIPv6((error as { address?: string }).address ?? "")) return UNREACHABLE;
  const exhausted = resourceFailure(code);
  if (exhausted) return describeError(exhausted);
  return KNOWN_CODES[code] ?? (/^ERR_(SSL|TLS|OSSL)_/.test(code) ? tlsFailure(code) : otherFailure(code));
}

const UNREACHABLE: RequestFailure = {
  type: "unreachable",
  message: "There is no route to the receiver. Check that its DNS records hold its current address.",
};

const NOT_TLS: RequestFailure = {
  type: "tls_failure",
  message: "The receiver does not use TLS on this port. Check the URL's port and scheme.",
};

const KNOWN_CODES: Record<string, RequestFailure> = {
  ECONNREFUSED: {
    type: "connection_refused",
    message: "The connection was refused. Check that the receiver is running and listens on the URL's port.",
  },
  EHOSTUNREACH: UNREACHABLE,
  EHOSTDOWN: UNREACHABLE,
  ENETUNREACH: UNREACHABLE,
  ERR_SSL_WRONG_VERSION_NUMBER: NOT_TLS,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: NOT_TLS,
  ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL: {
    type: "tls_failure",
    message: "The receiver does not offer HTTP/1.1. If it supports only HTTP/2, turn on http2.",
  },
  UND_ERR_HEADERS_OVERFLOW: {
    type: "invalid_response",
    message: "The response headers were too large to read. Send fewer or shorter headers.",
  },
  UND_ERR_INVALID_ARG: {
    type: "network_error",
    message: "The request was not sent, because HTTP cannot carry its URL or one of its headers. Check both.",
  },
};

function tlsFailure(code: string): RequestFailure {
  const reason = code
    .replace(/^ERR_[A-Z]+_/, "")
    .replaceAll("_", " ")
    .toLowerCase();
  const hint = /alert .*(certificate|unknown ca)/.test(reason)
    ? "The receiver requires a client certificate that it trusts and that has not expired. Set the certificate in tls.client_cert."
    : "The receiver must offer TLS 1.2 or later for this host name. If it requires a client certificate, set it in tls.client_cert.";
  return { type: "tls_failure", message: `TLS failed (${reason}). ${hint}` };
}

function otherFailure(code: string): RequestFailure {
  return {
    type: "network_error",
    message: `The request failed with a network error (${code}). If this continues, tell the operator.`,
  };
}

function seconds(ms: number): string {
  return `${ms / 1000} s`;
}
