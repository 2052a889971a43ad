import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { eventTypeResponse, eventTypeFields, recentEventType } from "@/lib/contract/schemas/event-type";
import { eventType, page, pageQuery, tenantId, text } from "@/lib/contract/schemas/primitives";
import { typeVersions } from "./event-type-versions";

const one = { path: "/v1/event-types/{name}", params: z.object({ name: eventType }) };

export const eventTypes = {
  put: operation({
    ...one,
    method: "PUT",
    summary: "Describe an event type",
    description:
      "Adds it to the catalogue, or replaces its description and example. Types that are not in the catalogue can still be published.",
    permission: "administer",
    body: eventTypeFields,
    rawJsonInBody: ["example"],
    status: 201,
    okWhen: "The type was in the catalogue already.",
    response: eventTypeResponse,
    rawJsonInResponse: ["example"],
  }),
  update: operation({
    ...one,
    method: "PATCH",
    summary: "Edit an event type",
    description: "Changes only the fields that are given. `null` clears the description or the example.",
    permission: "administer",
    body: eventTypeFields,
    rawJsonInBody: ["example"],
    status: 200,
    response: eventTypeResponse,
    rawJsonInResponse: ["example"],
  }),
  list: operation({
    method: "GET",
    path: "/v1/event-types",
    summary: "List the catalogue",
    description: "Sorted by name. Only admins see internal types.",
    permission: "read",
    // A cursor holds a name, which is longer than an id.
    query: z.strictObject({ ...pageQuery, cursor: text(340).optional().meta(pageQuery.cursor.meta()!) }),
    status: 200,
    response: page(eventTypeResponse),
    rawJsonInResponse: ["data.*.example"],
  }),
  get: operation({
    ...one,
    method: "GET",
    summary: "Get an event type",
    permission: "read",
    status: 200,
    response: eventTypeResponse,
    rawJsonInResponse: ["example"],
  }),
  delete: operation({
    ...one,
    method: "DELETE",
    summary: "Remove an event type from the catalogue",
    description:
      "Its versions and their pins go, and its events and subscriptions stay. If it was internal, new events of it are routed again.",
    permission: "administer",
    status: 204,
  }),
  ...typeVersions,
  recent: operation({
    method: "GET",
    path: "/v1/tenants/{id}/event-types",
    summary: "List the types of a tenant's recent events",
    description:
      "Those among its latest 5,000 events, in the catalogue or not, sorted by name. None is internal.",
    permission: "read",
    params: z.object({ id: tenantId }),
    status: 200,
    response: z.object({ data: z.array(recentEventType) }),
  }),
};
