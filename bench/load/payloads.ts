import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";

const LINES = 8;

/** Orders of exactly `bytes`. The padding is random, so that compression cannot make them small. */
export function orders(count: number, bytes: number): Buffer[] {
  return Array.from({ length: count }, (_, n) => {
    const lines = Array.from({ length: LINES }, (_, line) => ({
      sku: randomBytes(6).toString("hex"),
      title: `Article ${line} of order ${n}`,
      quantity: line + 1,
      unit_price: 1999 + n,
    }));
    const order = { number: n, currency: "EUR", paid: true, lines, note: "" };
    const room = bytes - JSON.stringify(order).length;
    return Buffer.from(
      JSON.stringify({ ...order, note: randomBytes(room).toString("base64").slice(0, room) }),
    );
  });
}

export function githubPayloads(): Buffer[] {
  const kinds = createRequire(import.meta.url)("@octokit/webhooks-examples") as { examples: object[] }[];
  return kinds.flatMap(({ examples }) => examples.map((example) => Buffer.from(JSON.stringify(example))));
}
