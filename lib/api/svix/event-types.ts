import { z } from "zod";
import { conflict, invalidField } from "@/lib/contract/errors";
import { LIMITS } from "@/lib/contract/limits";
import { RawJson } from "@/lib/contract/raw-json";
import { eventTypeFields, jsonSchema } from "@/lib/contract/schemas/event-type";
import { eventVersion } from "@/lib/contract/schemas/new-event";
import { eventType, flag, text, rawJson } from "@/lib/contract/schemas/primitives";
import { deleteEventType } from "@/lib/features/event-types/delete";
import { changesFromOpenApi } from "@/lib/features/event-types/import";
import { findEventType, storedJson, type EventTypeRecord } from "@/lib/features/event-types/store";
import { saveEventTypes, type EventTypeChange } from "@/lib/features/event-types/save";
import type { Caller, Context } from "@/lib/features/common/service";
import {
  readAllSvixEventTypeFields,
  svixEventTypeFields,
  listSvixEventTypes,
  type SvixEventTypeFields,
} from "@/lib/features/svix/event-types";
import { featureFlags, orderedPage, toListQuery } from "./fields";
import { readRoute, idempotentRoute, presentList, route } from "./route";

const schemas = rawJson
  .refine(
    ({ kind, text }) => kind === "object" || text === "null",
    'The schemas must be an object keyed by version, such as {"1": {...}}.',
  )
  .transform(({ children }): unknown => Object.fromEntries(children))
  .pipe(z.record(eventVersion, jsonSchema));

const eventTypeUpdate = z.strictObject({
  description: eventTypeFields.shape.description.unwrap().unwrap(),
  schemas: schemas.optional(),
  archived: z.boolean().optional(),
  deprecated: z.boolean().optional(),
  groupName: text(256).nullish(),
  featureFlag: featureFlags,
  featureFlags,
});

type Patch = Partial<z.output<typeof eventTypeUpdate>>;

/** The values of the fields that a PUT omits. */
const PUT_DEFAULTS = { schemas: {}, archived: false, deprecated: false, groupName: null };

function present(type: EventTypeRecord) {
  const { name, description, deprecated } = type;
  const withSchema = type.versions.filter(({ schema }) => schema !== null).toReversed();
  const byVersion = withSchema.map(({ version, schema }) => [version, new RawJson(schema!)] as const);
  return {
    name,
    description,
    deprecated,
    ...svixEventTypeFields(type),
    schemas: byVersion.length > 0 ? Object.fromEntries(byVersion) : null,
    createdAt: type.createdAt.toISOString(),
    updatedAt: type.updatedAt.toISOString(),
  };
}

function changeOf(name: string, patch: Patch, before: SvixEventTypeFields): EventTypeChange {
  const { description, schemas, archived = before.archived, groupName = before.groupName } = patch;
  // Tenants see an archived type as deprecated, until it is unarchived.
  const deprecated = archived || (patch.deprecated ?? (before.archived ? false : undefined));
  const exampleIn = ({ children }: RawJson) =>
    children.get("examples")?.children.get("0") ?? children.get("example");
  return {
    name,
    fields: { description, deprecated, svix: { archived, groupName } },
    versions: Object.entries(schemas ?? {}).map(([version, schema]) => ({
      version,
      schema: storedJson(schema),
      example: exampleIn(schema)?.text,
      field: `schemas.${version}.`,
    })),
    // Svix is not shown a version that has no schema.
    removes: schemas && (({ version, schema }) => schema !== null && !Object.hasOwn(schemas, version)),
  };
}

async function replace(
  name: string,
  input: Patch,
  { actor }: Caller,
  { db }: Context,
  hooks?: Pick<EventTypeChange, "guard" | "onSaved">,
) {
  const change = { ...changeOf(name, { ...PUT_DEFAULTS, ...input }, svixEventTypeFields(null)), ...hooks };
  return (await saveEventTypes(db, actor, [change]))[0]!;
}

async function edit(name: string, patch: Patch, { actor }: Caller, { db }: Context) {
  const change = changeOf(name, patch, svixEventTypeFields(await findEventType(db, actor, name)));
  return present((await saveEventTypes(db, actor, [change]))[0]!.entry);
}

const importIn = z.strictObject({
  spec: rawJson.optional(),
  specRaw: rawJson.optional(),
  dryRun: z.boolean().default(false),
  replaceAll: z.boolean().default(false),
});

async function importOpenApi(input: z.output<typeof importIn>, { actor }: Caller, { db }: Context) {
  const [document, second] = [input.spec, input.specRaw].filter((each) => storedJson(each) !== null);
  if (!document || second) throw invalidField("spec", "Send exactly one of spec and specRaw.");
  const [{ changes }, known] = await Promise.all([
    changesFromOpenApi(document, "1"),
    readAllSvixEventTypeFields(db),
  ]);
  for (const { name, fields } of changes) {
    fields!.svix = { archived: false, groupName: known.get(name)?.groupName ?? null };
    known.delete(name);
  }
  const archivals = input.replaceAll
    ? [...known].map(([name, svixFields]) => changeOf(name, { archived: true }, svixFields))
    : [];
  const saved = await saveEventTypes(db, actor, [...changes, ...archivals], input);
  const entries = saved.slice(0, changes.length).map(({ entry }) => entry);
  return {
    data: {
      modified: entries.map(({ name }) => name),
      to_modify: input.dryRun ? entries.map(present) : null,
    },
  };
}

const path = "/event-type/{event_type_name}";
const writeRoute = {
  permission: "administer",
  rawJsonInBody: ["schemas"],
  maxBodyBytes: LIMITS.importBytes,
} as const;

export const eventTypeRoutes = [
  readRoute(
    {
      path: "/event-type",
      query: z.strictObject({
        ...orderedPage("ascending"),
        include_archived: flag.default(false),
        with_content: flag.default(false),
      }),
    },
    async (query, { actor }, { db }) => {
      const wanted = { withArchived: query.include_archived, withVersions: query.with_content };
      return presentList(await listSvixEventTypes(db, actor, { ...toListQuery(query), ...wanted }), present);
    },
  ),
  idempotentRoute(
    {
      ...writeRoute,
      method: "POST",
      path: "/event-type",
      body: eventTypeUpdate.extend({ name: eventType }),
      status: 201,
    },
    async (input, caller, context, saveResult) => {
      const { entry } = await replace(input.name, input, caller, context, {
        guard(before) {
          if (!before || svixEventTypeFields(before).archived) return;
          throw conflict(`The event type ${input.name} already exists. Update it instead.`);
        },
        onSaved: (transaction, saved) => saveResult(transaction, present(saved)),
      });
      return present(entry);
    },
  ),
  route(
    {
      ...writeRoute,
      method: "POST",
      path: "/event-type/import/openapi",
      body: importIn,
      rawJsonInBody: ["spec", "specRaw"],
    },
    importOpenApi,
  ),
  readRoute({ path }, async (input, { actor }, { db }) =>
    present(await findEventType(db, actor, input.event_type_name)),
  ),
  route(
    {
      path,
      ...writeRoute,
      method: "PUT",
      body: eventTypeUpdate,
      status: 201,
      okWhen: "The event type already existed.",
    },
    async (input, caller, context) => {
      const { entry, before } = await replace(input.event_type_name, input, caller, context);
      return { ...present(entry), createdNothing: before !== null };
    },
  ),
  route({ path, ...writeRoute, method: "PATCH", body: eventTypeUpdate.partial() }, (patch, caller, context) =>
    edit(patch.event_type_name, patch, caller, context),
  ),
  route(
    {
      path,
      method: "DELETE",
      permission: "administer",
      query: z.strictObject({ expunge: flag.default(false) }),
      status: 204,
    },
    async ({ event_type_name: name, expunge }, caller, context) => {
      await (expunge
        ? deleteEventType({ name }, caller, context)
        : edit(name, { archived: true }, caller, context));
    },
  ),
];
