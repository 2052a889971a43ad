import type { IncomingMessage } from "node:http";
import { HookhaulError } from "@/lib/contract/errors";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The request's text, whatever its content type says. */
export async function readBody(request: IncomingMessage, maxBytes: number): Promise<string> {
  const bytes = await readBytes(request, maxBytes);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new HookhaulError("invalid_json", "The body is not valid UTF-8. Send JSON as uncompressed UTF-8.");
  }
}

function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = () => {
      const limit = maxBytes.toLocaleString("en");
      reject(
        new HookhaulError("too_large", `The body is over this route's limit of ${limit} bytes. Send less.`),
      );
    };
    const cutOff = () =>
      reject(new HookhaulError("invalid_json", "The connection closed before the body ended."));
    if (Number(request.headers["content-length"]) > maxBytes) return refuse();
    if (request.destroyed) return cutOff();
    const chunks: Buffer[] = [];
    let length = 0;
    const collect = (chunk: Buffer) => {
      chunks.push(chunk);
      if ((length += chunk.length) <= maxBytes) return;
      request.off("data", collect);
      chunks.length = 0;
      refuse();
    };
    request
      .on("data", collect)
      .on("end", () => resolve(Buffer.concat(chunks)))
      .on("error", cutOff);
  });
}
