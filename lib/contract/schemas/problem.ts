import { z } from "zod";
import { ERROR_STATUS, type ErrorCode } from "@/lib/contract/errors";

export const problem = z
  .object({
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
    detail: z.string().describe("What went wrong and how to fix it."),
    errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  })
  .meta({ id: "Problem", description: "An error, as RFC 9457 describes." });

export type Problem = z.output<typeof problem>;
