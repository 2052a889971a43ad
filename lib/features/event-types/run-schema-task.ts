import { HookhaulError, invalidField, invalidFields } from "@/lib/contract/errors";
import type { SchemaJob, SchemaTasks } from "@/lib/pipeline/publish/validation/protocol";
import { SchemaThread } from "@/lib/pipeline/publish/validation/thread";

const LIMIT_S = 30;

/** A thread of its own, so that no publish waits for an import. */
const thread = new SchemaThread({
  limitMs: LIMIT_S * 1000,
  compileMs: LIMIT_S * 1000,
  debtFactor: 0,
  creditMs: 1000,
});

/** Runs the costly part of a change to the catalogue. `field` is what to blame if it does not end. */
export async function runSchemaTask<Name extends keyof SchemaTasks>(
  field: string,
  job: Omit<SchemaJob<Name>, "owner">,
): Promise<ReturnType<SchemaTasks[Name]>> {
  const outcome = await thread.run({ owner: job.task, ...job });
  switch (outcome.is) {
    case "done":
      return outcome.result;
    case "refused":
      throw invalidFields(outcome.errors);
    case "too_costly":
      throw invalidField(field, `It nests without end, or took over ${LIMIT_S} s to read. Simplify it.`);
    case "turned_away":
      throw new HookhaulError("rate_limited", "Too many schemas are waiting. Send fewer at once.", outcome);
  }
}
