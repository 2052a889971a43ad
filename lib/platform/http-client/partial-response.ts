import type { OutboundResponse } from "./exchange";
import { capHeaders, type ParsedHeaders } from "./response-headers";

/** After a 101, what follows is another protocol. */
const INTERIM_RESPONSES = /^(?:[\r\n]*HTTP\/1\.[01] 1(?!01)\d\d\b[^\n]*\n(?:[^\r\n][^\n]*\n)*\r?\n)*[\r\n]*/;
const STATUS_LINE = /^HTTP\/1\.[01] ([2-9]\d\d)(?: [^\n]*|\r)?\n/;
const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+):([\t -~\x80-\xff]*)\r?$/;

/**
 * Reads the status and the well-formed headers of a response that undici rejected or that was cut short.
 * Returns null if no complete final status line arrived.
 */
export function parsePartialResponse(bytes: Buffer): OutboundResponse | null {
  const text = bytes.toString("latin1").replace(INTERIM_RESPONSES, "");
  const status = STATUS_LINE.exec(text)?.[1];
  if (!status) return null;
  const headers: ParsedHeaders = Object.create(null) as ParsedHeaders;
  // The last line is unfinished, and half of a secret would escape redaction.
  for (const line of text.split("\n").slice(1, -1)) {
    if (line === "" || line === "\r") break;
    const [, name, value] = HEADER_LINE.exec(line) ?? [];
    if (name) headers[name.toLowerCase()] ??= value!.trim();
  }
  return { status: Number(status), headers: capHeaders(headers), body: Buffer.alloc(0) };
}
