interface SampleType {
  name: string;
  description: string;
  /** How often it occurs, relative to the others. */
  weight: number;
  /** JSON with `{n}` and `{amount}` where its numbers go. */
  template: string;
}

const type = (name: string, weight: number, description: string, fields: string): SampleType => ({
  name,
  description,
  weight,
  template: `{"sample":true,${fields}}`,
});

const MONEY = `"amount":{amount},"currency":"usd"`;
const ORDER = `"order_id":"order_{n}"`;
const PAYMENT = `"id":"pay_{n}",${ORDER},${MONEY}`;
const INVOICE = `"id":"inv_{n}","customer_id":"cus_{n}",${MONEY}`;

export const SAMPLE_EVENT_TYPES = [
  type(
    "order.created",
    24,
    "A shopper has checked out.",
    `${ORDER},${MONEY},"items":[{"sku":"TENT-2P","quantity":1},{"sku":"STAKE-8","quantity":2}]`,
  ),
  type(
    "order.shipped",
    16,
    "The carrier has picked an order up.",
    `${ORDER},"carrier":"Parcel Post","tracking_number":9205590164917312751`,
  ),
  type("order.cancelled", 2, "An order was cancelled before it shipped.", `${ORDER},"reason":"out_of_stock"`),
  type(
    "payment.completed",
    22,
    "The money has arrived.",
    `${PAYMENT},"card":{"brand":"visa","last4":"4242"}`,
  ),
  type("payment.failed", 3, "The bank declined a charge.", `${PAYMENT},"code":"insufficient_funds"`),
  type("payment.refunded", 2, "A payment was returned, in whole or in part.", PAYMENT),
  type("invoice.issued", 10, "An invoice is final and has been sent.", `${INVOICE},"due_in_days":30`),
  type("invoice.paid", 9, "An invoice has been settled.", INVOICE),
  type("customer.created", 5, "A customer has signed up.", `"id":"cus_{n}","email":"shopper{n}@example.com"`),
  type("customer.updated", 7, "A customer's details have changed.", `"id":"cus_{n}","changed":["address"]`),
  type("customer.deleted", 0.02, "A customer has closed their account.", `"id":"cus_{n}"`),
];

export const SAMPLE_SOURCE = "sample";

export const SAMPLE_VERSION = "2026-07-01";

/** A JSON Schema that requires every field of `value`. The samples' numbers are all whole. */
export function schemaOf(value: unknown): object {
  if (Array.isArray(value)) return { type: "array", items: schemaOf(value[0]) };
  if (typeof value !== "object") return { type: typeof value === "number" ? "integer" : typeof value };
  const properties = Object.entries(value!).map(([name, member]) => [name, schemaOf(member)] as const);
  return { type: "object", required: Object.keys(value!), properties: Object.fromEntries(properties) };
}

export const payloadOf = ({ template }: SampleType, n: number, amount: number) =>
  template.replaceAll("{n}", String(n)).replaceAll("{amount}", String(amount));
