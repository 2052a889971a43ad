import { z } from "zod";
import { id, time } from "./primitives";
import { pendingSelection } from "./selection";

export const cancellation = z
  .object({
    id: id("cnl"),
    selection: pendingSelection,
    status: z.enum(["running", "done"]),
    total: z.int().describe("The number of pending deliveries that matched."),
    cancelled: z.int().describe("Can end below `total` if some deliveries ended first."),
    created_at: time,
  })
  .meta({ id: "Cancellation" });

export type Cancellation = z.output<typeof cancellation>;
