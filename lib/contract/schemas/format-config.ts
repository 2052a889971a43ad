import { z } from "zod";

export const format = z
  .enum(["envelope", "raw", "cloudevents", "cloudevents-binary"])
  .describe("`raw` sends the event's `data` alone. The last two are CloudEvents 1.0, structured and binary.");

export type Format = z.output<typeof format>;
