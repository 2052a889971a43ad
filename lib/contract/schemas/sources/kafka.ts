import { z } from "zod";
import { MASK } from "@/lib/contract/limits";
import { text } from "@/lib/contract/schemas/primitives";
import { kindSettings } from "./kind";

const schema = z.strictObject({
  brokers: z
    .array(
      z
        .string()
        .regex(/^([\w.-]+|\[[\da-fA-F:.]+\]):\d{1,5}$/, 'Give a host and port, such as "kafka:9092".'),
    )
    .min(1)
    .max(20),
  topics: z
    .array(z.string().regex(/^[\w.-]{1,249}$/, "Use up to 249 letters, digits and _ - ."))
    .min(1)
    .max(100),
  group_id: text(255).min(1).describe("The consumer group that the workers form."),
  start: z.enum(["earliest", "latest"]).describe("Where to begin in a new topic.").default("earliest"),
  sasl: z
    .strictObject({
      mechanism: z.enum(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]),
      username: text(1024).min(1),
      password: text(4096).min(1).describe(`Returned as "${MASK}".`),
    })
    .optional(),
});

export type KafkaSettings = z.output<typeof schema>;

export const kafka = kindSettings({
  schema,
  replaceCredentials: ({ sasl, ...rest }, replace) => ({
    ...rest,
    ...(sasl && { sasl: { ...sasl, password: replace(sasl.password, "sasl.password") } }),
  }),
  hosts: ({ brokers }) => brokers,
});
