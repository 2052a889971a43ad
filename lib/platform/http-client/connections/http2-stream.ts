import type { ClientHttp2Session, ClientHttp2Stream } from "node:http2";
import type { Transport, RequestHandler } from "./transport";
import { codeOf, isReset, OutboundError } from "@/lib/platform/http-client/failures";
import { connectionClosed, type Http2Session } from "./http2-session";

const REFUSED_STREAM = 7;
const CANCEL = 8;

/** One request on an HTTP/2 connection. */
export class Http2Stream implements Transport {
  readonly isReused: boolean;
  #stream: ClientHttp2Stream | undefined;
  #hasStreamSlot = false;
  #hasResponse = false;
  #isReleased = false;

  constructor(private readonly session: Http2Session) {
    this.isReused = session.isOpen;
    session.addRequest();
  }

  dispatch(handler: RequestHandler): void {
    this.session.opened
      .then((client) => {
        if (this.#isReleased) return;
        this.#hasStreamSlot = client !== null && this.session.acquireStream();
        if (client && this.#hasStreamSlot) return this.#start(client, handler);
        this.release();
        if (client && !client.closed && !client.destroyed) handler.onNoCapacity();
        else handler.onNotProcessed(connectionClosed());
      })
      .catch((error: Error) => {
        this.release();
        handler.onResponseError(null, toOutboundError(error));
      });
  }

  connectTimeoutAfter(timeoutMs: number): OutboundError | null {
    return this.session.connectTimeoutAfter(timeoutMs);
  }

  release(): void {
    if (this.#isReleased) return;
    this.#isReleased = true;
    const { localClose, remoteClose } = this.#stream?.state ?? {};
    if (!localClose || !remoteClose) this.#stream?.close(CANCEL);
    this.session.removeRequest(this.#hasStreamSlot);
  }

  destroy(): void {
    // No response may mean that the whole connection is dead, in which case every later request would time out too.
    if (!this.#isReleased && !this.#hasResponse) this.session.retire();
    this.release();
  }

  #start(client: ClientHttp2Session, handler: RequestHandler): void {
    const { method, origin, path, headers, body } = handler.request;
    const stream = (this.#stream = client.request(
      {
        ...headers,
        ...(body && { "content-length": body.length }),
        ":method": method,
        ":authority": origin.slice("https://".length),
        ":path": path,
      },
      { endStream: !body },
    ));
    const fail = (error: Error) => {
      if (this.#isReleased) return;
      const { lastStreamId } = this.session;
      const isPastGoaway = (stream.id ?? Infinity) > lastStreamId;
      const notProcessed = !this.#hasResponse && (isPastGoaway || stream.rstCode === REFUSED_STREAM);
      if (client.closed || client.destroyed) this.session.retire();
      this.release();
      if (notProcessed && isPastGoaway && lastStreamId > 0) handler.onNoCapacity();
      else if (notProcessed) handler.onNotProcessed(toOutboundError(error));
      else handler.onResponseError(null, toOutboundError(error));
    };
    stream.on("response", ({ ":status": status = 0, ...responseHeaders }) => {
      this.#hasResponse = true;
      handler.onResponseStart(null, status, responseHeaders);
    });
    stream.on("data", (chunk: Buffer) => handler.onResponseData(null, chunk));
    stream.on("end", () => this.#hasResponse && handler.onResponseEnd());
    stream.on("error", fail).on("close", () => fail(connectionClosed()));
    handler.onRequestStart();
    if (body) stream.end(body);
  }
}

function toOutboundError(error: Error): Error {
  if (isReset(error) || !codeOf(error).startsWith("ERR_HTTP2_")) return error;
  const reason = /NGHTTP2_(\w+)|code (\d+)/.exec(error.message)?.slice(1).join("");
  return new OutboundError(
    reason ? "connection_reset" : "invalid_response",
    `HTTP/2 failed (${reason ?? codeOf(error)}). Check the receiver's logs, or turn http2 off.`,
  );
}
