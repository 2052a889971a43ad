import { z } from "zod";
import { readJsonLines, type InputErrors, type InputRow } from "@/cli/common/input";
import { metadata, storedFields } from "@/lib/api/svix/fields";
import { invalidField } from "@/lib/contract/errors";
import { RawJson } from "@/lib/contract/raw-json";
import { newEndpoint } from "@/lib/contract/schemas/endpoint";
import { eventVersion } from "@/lib/contract/schemas/new-event";
import { eventType, tenantId } from "@/lib/contract/schemas/primitives";
import { newSubscription } from "@/lib/contract/schemas/subscription";
import { tenantPatch, type TenantPatch } from "@/lib/contract/schemas/tenant";
import { validate } from "@/lib/contract/validate";
import { compileFilter } from "@/lib/pipeline/publish/filters/filter";
import { columnNamed, isAmong, NO_SUCH_COLUMN, valueOf, type Values } from "./columns";
import { readCsv } from "./read-csv";

/** A row of the file, checked as far as it can be without the database. */
export interface ImportRow {
  line: number;
  tenant: string;
  settings: TenantPatch & { svix_metadata?: z.output<typeof metadata> };
  endpoint: z.output<typeof newEndpoint> | undefined;
  filters: { event_type: string; filter: RawJson }[];
  pins: { name: string; version: string }[];
  svix?: z.output<typeof storedFields>;
}

export interface ReadOptions {
  /** For every endpoint, under its own. */
  config?: object;
  ignore?: string[];
}

const { name, notification_emails } = tenantPatch.shape;
const anObject = z.looseObject({}).optional();

/** The endpoint's own fields pass through, to be checked as the API checks them. */
const row = z.looseObject({
  tenant: tenantId,
  tenant_name: name,
  notification_emails,
  tenant_settings: tenantPatch
    .omit({ name: true, notification_emails: true, id: true, created_at: true })
    .extend({ svix_metadata: metadata.optional() })
    .optional(),
  config: anObject,
  svix: storedFields.optional(),
  filters: z.array(newSubscription.required()).default([]),
  pins: z
    .record(eventType, eventVersion)
    .default({})
    .transform((byType) => Object.entries(byType).map(([name, version]) => ({ name, version }))),
});

export function readImportRows(text: string, reading: ReadOptions, faults: InputErrors): ImportRow[] {
  const rows = /^\s*[[{]/.test(text)
    ? readJsonLines(text, ["tenant", "filters.*.filter"], faults)
    : readCsv(text, reading.ignore ?? [], faults);
  return rows.flatMap((each) => faults.check(each.line, () => entryOf(each, reading)) ?? []);
}

function entryOf({ line, fields }: InputRow, { config: sharedConfig, ignore = [] }: ReadOptions): ImportRow {
  const { tenant, tenant_name, notification_emails, tenant_settings, filters, pins, ...rest } = validate(
    row,
    valuesOf(fields, ignore),
  );
  const settings = { ...tenant_settings, name: tenant_name, notification_emails };
  const { config, format, legacy_signature, svix, ...own } = rest;
  if (own.url === undefined && own.kind === undefined) {
    if (tenant_name && Object.keys(rest).length + filters.length + pins.length === 0)
      return { line, tenant, settings, endpoint: undefined, filters, pins };
    throw invalidField(
      "url",
      "This is required, except in a row that only has a tenant and its tenant_name.",
    );
  }
  if (own.event_types === undefined)
    throw invalidField("event_types", "This is required. Give * for all types, or [] for none.");
  const ownColumns = Object.entries({ format, legacy_signature }).filter(([, value]) => value !== undefined);
  const endpoint = validate(newEndpoint, {
    ...own,
    tenant,
    config: { ...sharedConfig, ...config, ...Object.fromEntries(ownColumns) },
  });
  for (const { filter } of filters) compileFilter(filter);
  return { line, tenant, settings, endpoint, filters, pins, svix };
}

function valuesOf(fields: InputRow["fields"], ignore: string[]): Values {
  const values: Values = {};
  for (const [name, written] of Object.entries(fields)) {
    if (isAmong(ignore, name)) continue;
    const column = columnNamed(name);
    if (!column) throw invalidField(name, NO_SUCH_COLUMN);
    // A customer's id is often a number, which may have more digits than a double.
    const given: unknown =
      written instanceof RawJson
        ? written.kind === "number"
          ? written.text
          : JSON.parse(written.text)
        : written;
    const value = typeof given === "string" ? valueOf(column, given) : given;
    if (value != null) values[column] = value;
  }
  return values;
}
