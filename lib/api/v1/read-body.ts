import type { IncomingMessage } from "node:http";
import { HookhaulError } from "@/lib/contract/errors";
import { BodyAdmission } from "./body-admission";

/** This much is read without admission. A socket buffers as much anyway, and a client that stalls before this size reserves no memory. */
const FREE_BYTES = 64 * 1024;
/** While other requests wait, an upload is aborted once it has taken this many seconds for 64 KiB. */
const STALLED_S = 2;

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The request's text, whatever its content type says. */
export async function readBody(
  request: IncomingMessage,
  maxBytes: number,
  admission?: BodyAdmission,
): Promise<string> {
  const bytes = await readBytes(request, maxBytes, admission);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new HookhaulError("invalid_json", "The body is not valid UTF-8. Send JSON as uncompressed UTF-8.");
  }
}

function readBytes(request: IncomingMessage, maxBytes: number, admission?: BodyAdmission): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const expectedBytes = Number(request.headers["content-length"] ?? maxBytes);
    if (expectedBytes > maxBytes) return reject(tooLargeError(maxBytes));
    if (request.destroyed) return reject(truncatedError());
    let chunks: Buffer[] | undefined = [];
    let length = 0;
    let stallTimer: NodeJS.Timeout | undefined;

    // The request's listeners outlive the read, and must not keep its chunks in memory.
    const finish = () => {
      chunks = undefined;
      clearInterval(stallTimer);
    };
    const fail = (error: Error) => {
      finish();
      request.resume();
      reject(error);
    };
    const admitted = () => {
      if (!chunks) return;
      stallTimer = watchForStall(() => length, fail);
      request.resume();
    };
    request
      .on("data", (chunk: Buffer) => {
        if (!chunks) return;
        const wasFree = length <= FREE_BYTES;
        chunks.push(chunk);
        length += chunk.length;
        if (length > maxBytes) fail(tooLargeError(maxBytes));
        else if (admission && wasFree && length > FREE_BYTES) {
          request.pause();
          admission.acquire(expectedBytes).then(admitted, fail);
        }
      })
      .on("end", () => {
        if (!chunks) return;
        admission?.release(length);
        resolve(Buffer.concat(chunks));
        finish();
      })
      .on("error", () => fail(truncatedError()));
  });
}

/** Counts ticks and not time, so that a busy event loop does not make an upload look stalled. */
function watchForStall(bytesRead: () => number, onStall: (error: Error) => void): NodeJS.Timeout {
  let progress = { bytes: bytesRead(), ticks: 0 };
  return setInterval(() => {
    if (bytesRead() - progress.bytes >= FREE_BYTES) progress = { bytes: bytesRead(), ticks: 0 };
    else if (++progress.ticks >= STALLED_S && BodyAdmission.isContended) {
      const detail =
        "The upload stalled while other requests were waiting, so the request was not processed. Retry the request.";
      onStall(new HookhaulError("unavailable", detail, { retryAfterS: 1 }));
    }
  }, 1000);
}

const truncatedError = () =>
  new HookhaulError("invalid_json", "The connection closed before the body ended.");

const tooLargeError = (maxBytes: number) =>
  new HookhaulError(
    "too_large",
    `The body is over this route's limit of ${maxBytes.toLocaleString("en")} bytes. Send a smaller body.`,
  );
