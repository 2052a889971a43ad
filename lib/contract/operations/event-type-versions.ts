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

const byVersion = {
  path: "/v1/event-types/{name}/versions/{version}",
  params: z.object({ name: eventType, version: eventVersion }),
  permission: "administer",
} as const;

const byPin = {
  path: "/v1/endpoints/{id}/pins/{name}",
  params: z.object({ id: id("ep"), name: eventType }),
  permission: "manage_endpoints",
} as const;

export const typeVersions = {
  putVersion: operation({
    ...byVersion,
    method: "PUT",
    summary: "Create or update an event type version",
    description:
      "Adds the version, or replaces its schema and example. Also creates the event type if needed.",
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
    description: "Returns each version with its schema and example, newest first.",
    permission: "read",
    params: z.object({ name: eventType }),
    response: z.object({ data: z.array(typeVersion) }),
    rawJsonInResponse: ["data.*.schema", "data.*.example"],
  }),
  deleteVersion: operation({
    ...byVersion,
    method: "DELETE",
    summary: "Delete an event type version",
    description: "Endpoints pinned to this version receive every version again.",
  }),
  import: operation({
    method: "POST",
    path: "/v1/event-types/import",
    summary: "Import event types from OpenAPI",
    description:
      "Creates an event type for each entry in `webhooks`, in one transaction. With `Content-Type: application/yaml`, the body is the document itself and the other fields are query parameters.",
    permission: "administer",
    body: z.strictObject({
      document: rawJson.meta({
        description: "An OpenAPI 3.1 document: an object, or a string of JSON or YAML.",
        example: { info: { version: "1" }, webhooks: { "order.created": { post: { summary: "Ordered" } } } },
      }),
      version: eventVersion.optional().describe("Defaults to the document's `info.version`."),
      dry_run: dryRun,
    }),
    rawJsonInBody: ["document"],
    maxBodyBytes: LIMITS.importBytes,
    response: z.object({ data: z.array(importedType) }),
  }),
  pin: operation({
    ...byPin,
    method: "PUT",
    summary: "Pin an endpoint to a version",
    description: "The endpoint stops receiving new events of this type that specify another version.",
    body: z.strictObject({ version: eventVersion, name: readOnly }),
    response: versionPin,
  }),
  pins: operation({
    method: "GET",
    path: "/v1/endpoints/{id}/pins",
    summary: "List an endpoint's pinned versions",
    permission: "read",
    params: z.object({ id: id("ep") }),
    response: z.object({ data: z.array(versionPin) }),
  }),
  unpin: operation({
    ...byPin,
    method: "DELETE",
    summary: "Unpin an endpoint from a version",
  }),
};
