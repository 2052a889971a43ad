import { z } from "zod";
import { LIMITS } from "@/lib/contract/limits";
import { operation } from "@/lib/contract/operation";
import {
  dryRun,
  importedType,
  typeVersion,
  versionFields,
  versionPin,
  warnings,
} from "@/lib/contract/schemas/event-type";
import { eventVersion } from "@/lib/contract/schemas/new-event";
import { eventType, id, readOnly, rawJson } from "@/lib/contract/schemas/primitives";

const one = {
  path: "/v1/event-types/{name}/versions/{version}",
  params: z.object({ name: eventType, version: eventVersion }),
  permission: "administer",
} as const;

const onePin = {
  path: "/v1/endpoints/{id}/pins/{name}",
  params: z.object({ id: id("ep"), name: eventType }),
  permission: "manage_endpoints",
} as const;

export const typeVersions = {
  putVersion: operation({
    ...one,
    method: "PUT",
    summary: "Describe a version of an event type",
    description:
      "Adds the version, or replaces its schema and example. The type joins the catalogue if it is not there.",
    body: versionFields,
    rawJsonInBody: ["schema", "example"],
    maxBodyBytes: LIMITS.schemaBytes + LIMITS.bodyBytes,
    status: 201,
    okWhen: "The version existed, or this was a dry run.",
    response: typeVersion.extend({ warnings }),
    rawJsonInResponse: ["schema", "example"],
  }),
  versions: operation({
    method: "GET",
    path: "/v1/event-types/{name}/versions",
    summary: "List an event type's versions",
    description: "With their schemas and examples, newest first.",
    permission: "read",
    params: z.object({ name: eventType }),
    status: 200,
    response: z.object({ data: z.array(typeVersion) }),
    rawJsonInResponse: ["data.*.schema", "data.*.example"],
  }),
  deleteVersion: operation({
    ...one,
    method: "DELETE",
    summary: "Remove a version of an event type",
    description: "Endpoints that pinned it get every version again.",
    status: 204,
  }),
  import: operation({
    method: "POST",
    path: "/v1/event-types/import",
    summary: "Import event types from OpenAPI",
    description:
      "Makes a type of each entry in `webhooks`, all or none. With `Content-Type: application/yaml`, the body is the document itself and the other fields are query parameters.",
    permission: "administer",
    body: z.strictObject({
      document: rawJson.meta({
        description: "An OpenAPI 3.1 document: an object, or a string of JSON or YAML.",
        example: { info: { version: "1" }, webhooks: { "order.created": { post: { summary: "Ordered" } } } },
      }),
      version: eventVersion.optional().meta({ description: "The document's `info.version` unless given." }),
      dry_run: dryRun,
    }),
    rawJsonInBody: ["document"],
    maxBodyBytes: LIMITS.importBytes,
    status: 200,
    response: z.object({ data: z.array(importedType) }),
  }),
  pin: operation({
    ...onePin,
    method: "PUT",
    summary: "Pin an endpoint to a version",
    description: "From the next publish on, it gets no event of this type that names another version.",
    body: z.strictObject({ version: eventVersion, name: readOnly }),
    status: 200,
    response: versionPin,
  }),
  pins: operation({
    method: "GET",
    path: "/v1/endpoints/{id}/pins",
    summary: "List an endpoint's pinned versions",
    permission: "read",
    params: z.object({ id: id("ep") }),
    status: 200,
    response: z.object({ data: z.array(versionPin) }),
  }),
  unpin: operation({
    ...onePin,
    method: "DELETE",
    summary: "Let an endpoint take every version",
    status: 204,
  }),
};
