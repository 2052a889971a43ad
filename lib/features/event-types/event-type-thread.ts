import { taskHandler } from "@/lib/pipeline/publish/validation/task-handler";
import { runWithTimeLimit } from "@/lib/platform/async/time-limit";
import { readOpenApi } from "./openapi";
import { inspectSchema } from "./schemas/inspect-schema";

const TASKS = { inspectSchema, readOpenApi };

export type SchemaTasks = typeof TASKS;

export default taskHandler(
  ({ name, input, timeoutMs }: { name: keyof SchemaTasks; input: never; timeoutMs: number }) =>
    runWithTimeLimit(timeoutMs, () => TASKS[name](input)),
);
