import { z } from "zod";
import { MASK } from "@/lib/contract/limits";

const SET_BY_HOOKHAUL =
  /^(traceparent|webhook-(id|timestamp|signature|delivery-id|attempt|event-type|version|batch-size))$/i;

/** Hookhaul sets these unless a custom header does. They describe the request, and are not credentials. */
export const OVERRIDABLE_HEADER = /^(accept|content-type|user-agent)$/i;

/** Accept-Encoding is included because a secret cannot be redacted from a compressed response. */
const RESERVED_BY_HTTP =
  /^(host|connection|keep-alive|upgrade|te|trailer|expect|proxy-.*|(transfer|content|accept)-encoding|content-length)$/i;

const BAD_NAME = "Use a header name of up to 128 letters, digits and hyphens, such as X-Api-Key.";

export const ALREADY_SET = "Hookhaul sets this header itself. Use another name.";

const customHeaderName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,128}$/, BAD_NAME)
  .refine((name) => !SET_BY_HOOKHAUL.test(name), ALREADY_SET)
  .refine((name) => !RESERVED_BY_HTTP.test(name), "This header belongs to HTTP itself. Use another name.");

/** For a header that may hold a signature. The mirror gets a copy of these two. */
export const headerName = customHeaderName.refine(
  (name) => !/^(content-type|user-agent)$/i.test(name),
  ALREADY_SET,
);

const value = z
  .string()
  .max(8192, { abort: true })
  .regex(/^[\t -~]*$/, "Use printable ASCII on one line. Encode anything else, for example as Base64.")
  .trim();

export const customHeaders = z
  .preprocess(
    (headers: Record<string, string | null>, context) => {
      // z.record would silently drop this key.
      if (headers && Object.hasOwn(headers, "__proto__")) {
        context.addIssue({ code: "custom", path: ["__proto__"], message: BAD_NAME });
      }
      return headers;
    },
    z.record(customHeaderName, value.nullable()),
  )
  .describe(`Sent with every request. Values are returned as "${MASK}"; \`null\` removes the header.`);
