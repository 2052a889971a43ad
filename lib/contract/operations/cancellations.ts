import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { cancellation } from "@/lib/contract/schemas/cancellation";
import { id, page, pageQuery, tenantId } from "@/lib/contract/schemas/primitives";
import { pendingSelection } from "@/lib/contract/schemas/selection";

const create = operation({
  method: "POST",
  path: "/v1/cancellations",
  summary: "Cancel deliveries in bulk",
  description:
    'Cancels the matching pending deliveries in the background, including held ones. The selection needs at least one field. Events that are published later are not affected, and a request that is already in flight may still arrive. To undo it, replay the same selection with `include: ["cancelled"]`.',
  permission: "replay",
  body: z.strictObject({ selection: pendingSelection, dry_run: z.boolean().default(false) }),
  status: 202,
  okWhen: "This was a dry run, which returns only `total`.",
  response: z.union([cancellation, z.object({ total: z.int() })]),
});

const list = operation({
  method: "GET",
  path: "/v1/cancellations",
  summary: "List bulk cancellations",
  permission: "read",
  query: z.strictObject({ tenant: tenantId.optional(), ...pageQuery }),
  response: page(cancellation),
});

const get = operation({
  method: "GET",
  path: "/v1/cancellations/{id}",
  summary: "Get a bulk cancellation's progress",
  permission: "read",
  params: z.object({ id: id("cnl") }),
  response: cancellation,
});

export const cancellations = { create, list, get };
