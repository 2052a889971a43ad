import { z } from "zod";
import { LIMITS, MASK } from "@/lib/contract/limits";
import { text } from "@/lib/contract/schemas/primitives";
import { kindSettings } from "./kind";

const schema = z.strictObject({
  queue_url: z.url({ protocol: /^https?$/, error: "Give the queue's URL." }).max(LIMITS.urlLength),
  credentials: z
    .strictObject({
      access_key_id: text(256).min(1),
      secret_access_key: text(1024).min(1).describe(`Returned as "${MASK}".`),
    })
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
  hosts: ({ queue_url }) => [new URL(queue_url).host],
});
