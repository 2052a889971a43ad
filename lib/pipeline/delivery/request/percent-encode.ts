/** Writes whatever `unsafe` matches as the %XX of its UTF-8 bytes. */
export const percentEncode = (text: string, unsafe: RegExp) =>
  text.replace(unsafe, (match) => Buffer.from(match).toString("hex").toUpperCase().replace(/../g, "%$&"));
