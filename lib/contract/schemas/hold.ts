import { z } from "zod";
import { id, text, time } from "./primitives";
import { pendingSelection } from "./selection";

export const newHold = z.strictObject({
  selection: pendingSelection.describe("The deliveries to hold. `{}` pauses all sending."),
  reason: text(500)
    .regex(/\S/, "Say why the deliveries are held, for whoever finds the hold.")
    .meta({ example: "Wrong amounts in invoice events" }),
});

export const hold = z
  .object({
    id: id("hld"),
    selection: pendingSelection,
    reason: z.string(),
    held: z
      .int()
      .describe("Pending deliveries that match. A delivery that matches several holds counts in each."),
    created_by: z.string().describe("The user's email, or the API key's name."),
    created_at: time,
  })
  .meta({ id: "Hold" });

export type Hold = z.output<typeof hold>;
