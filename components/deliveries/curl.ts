import type { AttemptResponse } from "@/lib/contract/schemas/delivery";

const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

const inOctal = (character: string) =>
  Array.from(new TextEncoder().encode(character), (byte) => `\\0${byte.toString(8).padStart(3, "0")}`).join(
    "",
  );

/**
 * A command for a POSIX shell that repeats an attempt. The body goes through printf, since a program's argument holds
 * only 128 KiB, and its control characters are escaped, since a terminal would alter or interpret them.
 */
export function curlCommand(
  { url, request_headers }: Pick<AttemptResponse, "url" | "request_headers">,
  body: string,
): string {
  const escaped = body.replaceAll("\\", "\\\\").replace(/\p{C}/gu, inOctal);
  // To curl, "name:" means to leave the header out, and "name;" to send it empty.
  const headers = Object.entries(request_headers).map(([name, value]) =>
    value ? `${name}: ${value}` : `${name};`,
  );
  return [
    `printf %b ${quoted(escaped)} |\n  curl --include --globoff ${quoted(url)}`,
    ...headers.map((header) => `-H ${quoted(header)}`),
    "--data-binary @-",
  ].join(" \\\n  ");
}
