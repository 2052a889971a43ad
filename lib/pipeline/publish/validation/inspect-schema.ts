import type { SchemaWarning } from "@/lib/contract/schemas/event-type";
import { findIncompatibilities, UNDESCRIBED } from "./compatibility";
import {
  checkSyntax,
  compileSchema,
  validationErrors,
  parseInstance,
  UnsupportedSchemaError,
} from "./compile";

interface Inspection {
  schema: string;
  example: string | null;
  /** What it follows or replaces. */
  earlier?: { version: string; schema: string; replaced: boolean };
}

/** Refuses a schema that is not valid, and warns of what may go wrong with one that is. */
export function inspect({ schema, example, earlier }: Inspection): SchemaWarning[] {
  return [...tryOut(schema, example), ...(earlier ? breaks(earlier, JSON.parse(schema)) : [])];
}

function tryOut(schema: string, example: string | null): SchemaWarning[] {
  try {
    checkSyntax(schema);
    const faults = validationErrors(compileSchema(schema), parseInstance(example ?? "{}"), "example");
    return example === null ? [] : faults.map((fault) => ({ kind: "example_misfit", ...fault }));
  } catch (error) {
    if (!(error instanceof UnsupportedSchemaError)) throw error;
    return [{ kind: "not_enforceable", field: "schema", message: error.message }];
  }
}

function breaks({ version, schema, replaced }: NonNullable<Inspection["earlier"]>, next: unknown) {
  const old: unknown = JSON.parse(schema);
  const warning = (kind: SchemaWarning["kind"], path: string[], was: string, is: string) => ({
    kind,
    field: ["data", ...path].join("."),
    message: `It was ${was}${replaced ? "" : ` in version ${version}`}, and is now ${is}.`,
  });
  try {
    // Publishers go on naming the old version, so only replacing it can break them. A new optional field cannot.
    const tightened = (replaced ? findIncompatibilities(next, old) : []).filter(
      ({ narrow, wide }) => !(narrow === "optional" && wide === UNDESCRIBED),
    );
    return [
      ...findIncompatibilities(old, next).map((gap) =>
        warning("breaks_receivers", gap.path, gap.narrow, gap.wide),
      ),
      ...tightened.map((gap) => warning("breaks_publishers", gap.path, gap.wide, gap.narrow)),
    ];
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const message = `It has too many alternatives to be compared with version ${version}. Compare them yourself.`;
    return [{ kind: "not_compared" as const, field: "data", message }];
  }
}
