import { z } from "zod";
import { LIMITS, MASK } from "@/lib/contract/limits";
import { text } from "@/lib/contract/schemas/primitives";
import { kindSettings } from "./kind";

const QUEUE_URL = /^https?:\/\/[^/?#@\\\s]+(\/[\w.-]+)+$/;
const EXAMPLE_URL = "https://sqs.eu-west-1.amazonaws.com/123456789012/orders";

const schema = z.strictObject({
  queue_url: text(LIMITS.urlLength)
    .refine(
      (url) => QUEUE_URL.test(url) && URL.canParse(url),
      `Give the queue's URL, such as ${EXAMPLE_URL}.`,
    )
    .meta({ description: "A standard or FIFO queue.", example: EXAMPLE_URL }),
  region: z
    .string()
    .regex(/^[a-z0-9-]{1,64}$/, 'Give a region such as "eu-west-1".')
    .describe("The region to sign requests for, if the URL does not name it.")
    .optional(),
  credentials: z
    .strictObject({
      access_key_id: z.string().regex(/^[!-~]{1,256}$/, "Give the access key's id, without spaces."),
      secret_access_key: text(1024).min(1).describe(`Returned as "${MASK}".`),
    })
    .describe("An access key. Without one, the server's own AWS credentials are used.")
    .optional(),
});

export type SqsSettings = z.output<typeof schema>;

export const sqs = kindSettings({
  schema,
  replaceCredentials: ({ credentials, ...rest }, replace) => ({
    ...rest,
    ...(credentials && {
      credentials: {
        ...credentials,
        secret_access_key: replace(credentials.secret_access_key, "credentials.secret_access_key"),
      },
    }),
  }),
  hosts: ({ queue_url }) => [new URL(queue_url).origin],
});
