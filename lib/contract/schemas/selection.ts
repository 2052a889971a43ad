import { z } from "zod";
import { deadLetterCause } from "./delivery";
import { tag } from "./new-event";
import { eventTypePattern, id, periodQuery, tenantId } from "./primitives";

/** For a query string, or a body that has these fields at its top level. A delivery must match all that are given. */
export const selectionFields = {
  tenant: tenantId.optional().describe("An admin can leave it out to select from every tenant."),
  endpoint_id: id("ep").optional(),
  event_type: eventTypePattern.optional().describe("An exact type, or a prefix such as `payment.*`."),
  tag: tag.optional().describe("A tag of the event. Case matters."),
  ...periodQuery,
  cause: deadLetterCause.optional(),
};

/** Strict, and without nulls, so that a mistake in a field cannot widen the selection. */
export const selection = z.strictObject(selectionFields).meta({ id: "Selection" });

/** Only dead letters have a cause. */
export const pendingSelection = selection.omit({ cause: true }).meta({ id: "PendingSelection" });

export type Selection = z.output<typeof selection>;
export type PendingSelection = z.output<typeof pendingSelection>;
