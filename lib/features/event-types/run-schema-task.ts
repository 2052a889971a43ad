import { invalidField } from "@/lib/contract/errors";
import { runInPool } from "@/lib/pipeline/publish/validation/pool";
import type { SchemaTasks } from "./event-type-thread";

const TIMEOUT_S = 30;

/** Runs the slow part of a change to an event type. A timeout is reported as an error in `field`. */
export async function runSchemaTask<Name extends keyof SchemaTasks>(
  name: Name,
  input: Parameters<SchemaTasks[Name]>[0],
  { field, bytes }: { field: string; bytes: number },
): Promise<ReturnType<SchemaTasks[Name]>> {
  const result = await runInPool<ReturnType<SchemaTasks[Name]>>({
    entry: "event-type-thread",
    // All changes share one queue, so they use one thread and leave the rest to publishes.
    tenant: "",
    eventType: "",
    input: { name, input, timeoutMs: TIMEOUT_S * 1000 },
    bytes,
  });
  if (result) return result;
  throw invalidField(
    field,
    `The ${field} nests without end, or took over ${TIMEOUT_S} s to read. Simplify the ${field}.`,
  );
}
