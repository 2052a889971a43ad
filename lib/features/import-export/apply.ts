import { HookhaulError } from "@/lib/contract/errors";
import { isUnavailable } from "@/lib/platform/database/errors";
import { StartupError } from "@/lib/platform/process/startup-error";
import { addEndpoint } from "@/lib/features/endpoints/create";
import { resumeEndpoint } from "@/lib/features/endpoints/pause";
import { pinVersion } from "@/lib/features/event-types/pins";
import type { Caller, Context } from "@/lib/features/common/service";
import { createSubscription } from "@/lib/features/subscriptions/create";
import { putTenant, saveTenant, updateTenant } from "@/lib/features/tenants/save";
import { importedEndpointSettings, type TenantPlan } from "./plan";
import type { EndpointStep } from "./row";

export interface ImportOptions {
  dryRun?: true;
  paused?: true;
  resume?: true;
}

/** Less than the size of the connection pool. One tenant's changes run serially anyway. */
const CONCURRENT_TENANTS = 8;

const resumes = ({ existing, endpoint }: EndpointStep, { resume }: ImportOptions) =>
  Boolean(resume && existing?.isPaused && !endpoint.paused);

export async function applyImport(
  plans: TenantPlan[],
  { lockLost, onEndpoint, ...options }: ImportOptions & { lockLost?: AbortSignal; onEndpoint(): void },
  caller: Caller,
  context: Context,
): Promise<void> {
  const waiting = plans.values();
  let failure: { line: number; error: unknown } | undefined;

  const importTenants = async () => {
    let line = 0;
    try {
      for (const { id, create, endpointLimit, svixMetadata, steps, ...plan } of waiting) {
        line = plan.line;
        if (failure) return;
        if (create) await putTenant({ ...create, id }, caller, context);
        if (endpointLimit) await updateTenant({ id, limits: { endpoints: endpointLimit } }, caller, context);
        if (svixMetadata)
          await saveTenant(
            context,
            caller.actor,
            { id, svix: { metadata: svixMetadata } },
            { mode: "update" },
          );
        for (const step of steps) {
          line = step.line;
          if (failure) return;
          lockLost?.throwIfAborted();
          await applyStep(step, options, caller, context);
          onEndpoint();
        }
      }
    } catch (error) {
      failure ??= { line, error };
    }
  };
  await Promise.all(Array.from({ length: CONCURRENT_TENANTS }, importTenants));

  if (!failure) return;
  const { line, error } = failure;
  if (!(error instanceof HookhaulError) && !isUnavailable(error)) throw error;
  const cause = error instanceof HookhaulError ? error.message : "The database is unavailable.";
  throw new StartupError(
    `Line ${line}: ${cause}\nPart of the file was imported. Run the import again to add the rest.`,
  );
}

async function applyStep(step: EndpointStep, options: ImportOptions, caller: Caller, context: Context) {
  const wanted = { ...step.endpoint, paused: options.paused ?? step.endpoint.paused ?? false };
  const svix = step.svix && { ...step.svix, version: step.svix.version ?? undefined };
  const { id } =
    step.existing ?? (await addEndpoint({ ...wanted, svix }, caller, context, importedEndpointSettings));
  for (const pin of step.pins) await pinVersion({ ...pin, id }, caller, context);
  for (const event_type of step.existing?.missingTypes ?? [])
    await createSubscription({ event_type, id }, caller, context);
  for (const filter of step.filters) await createSubscription({ ...filter, id }, caller, context);
  if (resumes(step, options)) await resumeEndpoint({ id }, caller, context);
}

export function summarizeImport(plans: TenantPlan[], options: ImportOptions) {
  const steps = plans.flatMap((plan) => plan.steps).sort((a, b) => a.line - b.line);
  const linesWhere = (matches: (step: EndpointStep) => unknown) =>
    steps.filter(matches).map(({ line }) => line);
  return {
    dry_run: options.dryRun ?? false,
    tenants_created: plans.filter((plan) => plan.create).length,
    endpoints_created: linesWhere((step) => !step.existing).length,
    endpoints_existing: linesWhere((step) => step.existing).length,
    endpoints_resumed: linesWhere((step) => resumes(step, options)).length,
    event_types_added: steps.flatMap((step) => step.existing?.missingTypes ?? []).length,
    filters_added: steps.flatMap((step) => step.filters).length,
    pins_added: steps.flatMap((step) => step.pins).length,
    limits_raised: plans.filter((plan) => plan.endpointLimit).map(({ id }) => id),
    lines_without_secret: linesWhere((step) => !step.existing && !step.endpoint.secret),
    lines_with_other_secret: linesWhere((step) => step.existing?.knowsSecret === false),
  };
}
