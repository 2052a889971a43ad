import { z } from "zod";
import { MASK } from "@/lib/contract/limits";
import { text } from "@/lib/contract/schemas/primitives";
import { kindSettings, pem } from "./kind";

const MAX_PORT = 65_535;

const broker = z
  .string()
  .max(260)
  .refine((given) => {
    const port = Number(/^(?:[\w.-]+|\[[\da-fA-F:.]+\]):(\d+)$/.exec(given)?.[1]);
    return port >= 1 && port <= MAX_PORT;
  }, 'Give one host and its port, such as "kafka:9092".');

const schema = z.strictObject({
  brokers: z.array(broker).min(1).max(20).describe("The bootstrap servers, each as `host:port`."),
  topics: z
    .array(z.string().regex(/^[\w.-]{1,249}$/, "Use up to 249 letters, digits and _ - ."))
    .min(1)
    .max(100),
  group_id: text(255).min(1).describe("The consumer group that the workers form."),
  start: z
    .enum(["earliest", "latest"])
    .describe("Where to begin in a topic that the group has not read.")
    .default("earliest"),
  key_as_ordering_key: z
    .boolean()
    .describe("Use a record's key as its default `ordering_key`.")
    .default(true),
  tls: z
    .boolean()
    .describe("Connect with TLS. On by default if `sasl` or a certificate is given.")
    .optional(),
  tls_ca: pem("The certificate authorities (CAs) to trust instead of the public ones, as PEM."),
  tls_cert: pem("The client certificate, as PEM."),
  tls_key: pem(`The client certificate's private key, as PEM. Returned as "${MASK}".`),
  sasl: z
    .strictObject({
      mechanism: z.enum(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]),
      username: text(1024).min(1),
      password: text(4096).min(1).describe(`Returned as "${MASK}".`),
    })
    .optional(),
});

export type KafkaSettings = z.output<typeof schema>;

export const usesTls = ({ tls, sasl, tls_ca, tls_cert, tls_key }: KafkaSettings) =>
  tls ?? Boolean(sasl ?? tls_ca ?? tls_cert ?? tls_key);

export const kafka = kindSettings({
  schema,
  replaceCredentials: ({ sasl, ...rest }, replace) => ({
    ...rest,
    ...(rest.tls_key && { tls_key: replace(rest.tls_key, "tls_key") }),
    ...(sasl && { sasl: { ...sasl, password: replace(sasl.password, "sasl.password") } }),
  }),
  // Turning TLS off would expose the password, so that counts as a change of host.
  hosts: (settings) => settings.brokers.map((each) => (usesTls(settings) ? `${each} with TLS` : each)),
});
