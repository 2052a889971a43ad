import { createHash } from "node:crypto";

export const digestOf = (data: string | Buffer) => createHash("sha1").update(data).digest("base64");
