import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { eventTypeResponse, eventTypeFields, recentEventType } from "@/lib/contract/schemas/event-type";
import { eventType, page, pageQuery, tenantId, text } from "@/lib/contract/schemas/primitives";
import { sync } from "./event-type-sync";
import { typeVersions } from "./event-type-versions";

const byName = { path: "/v1/event-types/{name}", params: z.object({ name: eventType }) };

export const eventTypes = {
  put: operation({
    ...byName,
    method: "PUT",
    summary: "Create or update an event type",
    description:
      "Adds the event type to the event catalog, or replaces its description and example. Types that are not in the catalog can still be published.",
    permission: "administer",
    body: eventTypeFields,
    rawJsonInBody: ["example"],
    status: 201,
    okWhen: "The event type already existed.",
    response: eventTypeResponse,
    rawJsonInResponse: ["example"],
  }),
  update: operation({
    ...byName,
    method: "PATCH",
    summary: "Update an event type",
    description: "Changes only the fields that are given. `null` clears the description or the example.",
    permission: "administer",
    body: eventTypeFields,
    rawJsonInBody: ["example"],
    response: eventTypeResponse,
    rawJsonInResponse: ["example"],
  }),
  list: operation({
    method: "GET",
    path: "/v1/event-types",
    summary: "List event types",
    description: "Sorted by name. Only admins see internal types.",
    permission: "read",
    // A cursor holds a name, which is longer than an id.
    query: z.strictObject({ ...pageQuery, cursor: text(340).optional().meta(pageQuery.cursor.meta()!) }),
    response: page(eventTypeResponse),
    rawJsonInResponse: ["data.*.example"],
  }),
  get: operation({
    ...byName,
    method: "GET",
    summary: "Get an event type",
    permission: "read",
    response: eventTypeResponse,
    rawJsonInResponse: ["example"],
  }),
  delete: operation({
    ...byName,
    method: "DELETE",
    summary: "Delete an event type",
    description:
      "Also deletes its versions and their pins. Events and subscriptions are kept. If the type was internal, new events of this type are routed again.",
    permission: "administer",
  }),
  ...typeVersions,
  sync,
  recent: operation({
    method: "GET",
    path: "/v1/tenants/{id}/event-types",
    summary: "List the types of a tenant's recent events",
    description:
      "Returns the types of the tenant's latest 5,000 events, sorted by name. Includes types that are not in the catalog, and omits internal types.",
    permission: "read",
    params: z.object({ id: tenantId }),
    response: z.object({ data: z.array(recentEventType) }),
  }),
};
