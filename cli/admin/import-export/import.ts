import { withServices } from "@/cli/admin/database";
import { InputErrors, readText } from "@/cli/common/input";
import { pluralize, print, withProgress, type OutputOptions } from "@/cli/common/output";
import { HookhaulError } from "@/lib/contract/errors";
import { isUnavailable } from "@/lib/platform/database/errors";
import { StartupError } from "@/lib/platform/process/startup-error";
import { addEndpoint } from "@/lib/features/endpoints/create";
import { resumeEndpoint } from "@/lib/features/endpoints/pause";
import { pinVersion } from "@/lib/features/event-types/pins";
import type { Caller, Context } from "@/lib/features/common/service";
import { createSubscription } from "@/lib/features/subscriptions/create";
import { updateApplication } from "@/lib/features/svix/applications";
import { saveSvixFieldsHook } from "@/lib/features/svix/endpoints";
import { putTenant, updateTenant } from "@/lib/features/tenants/save";
import { withImportLock } from "./import-lock";
import { checkSteps } from "./check";
import { readImportRows, type ReadOptions } from "./read-rows";
import { importedEndpointSettings, planImport, type EndpointStep, type TenantPlan } from "./plan";

interface Options extends OutputOptions, ReadOptions {
  dryRun?: true;
  paused?: true;
  resume?: true;
}

/** Fewer than the connections in the pool. One tenant's changes take turns anyway. */
const TENANTS_AT_ONCE = 8;
const SHOWN_LINES = 10;

export async function importFile(file: string, options: Options): Promise<void> {
  const faults = new InputErrors();
  const entries = readImportRows(await readText(file), options, faults);
  if (entries.length + faults.found.length === 0)
    throw new StartupError(`There is no row to import in ${file}.`);
  const run = async (caller: Caller, context: Context, lockLost?: AbortSignal) => {
    const plans = await planImport(context, entries, faults);
    await checkSteps(
      plans.flatMap(({ steps }) => steps),
      faults,
      caller,
      context,
    );
    faults.throwIfAny(options, "Nothing was imported.");
    if (!options.dryRun) await carryOut(plans, options, caller, context, lockLost);
    const summary = summaryOf(plans, options);
    print(options, summary, sentencesOf(summary));
  };
  await withServices((caller, context) =>
    options.dryRun
      ? run(caller, context)
      : withImportLock(context.settings.databaseUrl, (lockLost) => run(caller, context, lockLost)),
  );
}

const resumes = ({ existing, endpoint }: EndpointStep, { resume }: Options) =>
  Boolean(resume && existing?.isPaused && !endpoint.paused);

async function carryOut(
  plans: TenantPlan[],
  options: Options,
  caller: Caller,
  context: Context,
  lockLost?: AbortSignal,
) {
  const total = plans.reduce((sum, { steps }) => sum + steps.length, 0);
  const waiting = plans.values();
  let failure: { line: number; error: unknown } | undefined;

  const importTenants = async (onEndpoint: () => void) => {
    let line = 0;
    try {
      for (const { id, create, endpointLimit, svixMetadata, steps, ...plan } of waiting) {
        line = plan.line;
        if (failure) return;
        if (create) await putTenant({ ...create, id }, caller, context);
        if (endpointLimit) await updateTenant({ id, limits: { endpoints: endpointLimit } }, caller, context);
        if (svixMetadata) await updateApplication(context, caller.actor, id, { metadata: svixMetadata });
        for (const step of steps) {
          line = step.line;
          if (failure) return;
          lockLost?.throwIfAborted();
          await takeStep(step, options, caller, context);
          onEndpoint();
        }
      }
    } catch (error) {
      failure ??= { line, error };
    }
  };
  await withProgress(total, "endpoints", (bar) =>
    Promise.all(Array.from({ length: TENANTS_AT_ONCE }, () => importTenants(() => bar.increment()))),
  );

  if (!failure) return;
  const { line, error } = failure;
  if (!(error instanceof HookhaulError) && !isUnavailable(error)) throw error;
  const cause = error instanceof HookhaulError ? error.message : "Postgres stopped answering.";
  throw new StartupError(
    `Line ${line}: ${cause}\nPart of the file is imported. Run this again to add the rest.`,
  );
}

async function takeStep(step: EndpointStep, options: Options, caller: Caller, context: Context) {
  const wanted = { ...step.endpoint, paused: options.paused ?? step.endpoint.paused ?? false };
  const { svix } = step;
  const withEndpoint =
    svix && saveSvixFieldsHook(caller.actor, { ...svix, version: svix.version ?? undefined });
  const { id } =
    step.existing ??
    (await addEndpoint(
      wanted,
      { ...caller, onEndpointSave: withEndpoint },
      context,
      importedEndpointSettings,
    ));
  for (const pin of step.pins) await pinVersion({ ...pin, id }, caller, context);
  for (const filter of step.filters) await createSubscription({ ...filter, id }, caller, context);
  if (resumes(step, options)) await resumeEndpoint({ id }, caller, context);
}

function summaryOf(plans: TenantPlan[], options: Options) {
  const steps = plans.flatMap((plan) => plan.steps).sort((a, b) => a.line - b.line);
  const linesWhere = (holds: (step: EndpointStep) => unknown) => steps.filter(holds).map(({ line }) => line);
  return {
    dry_run: options.dryRun ?? false,
    tenants_created: plans.filter((plan) => plan.create).length,
    endpoints_created: linesWhere((step) => !step.existing).length,
    endpoints_existing: linesWhere((step) => step.existing).length,
    endpoints_resumed: linesWhere((step) => resumes(step, options)).length,
    filters_added: steps.flatMap((step) => step.filters).length,
    pins_added: steps.flatMap((step) => step.pins).length,
    limits_raised: plans.filter((plan) => plan.endpointLimit).map(({ id }) => id),
    lines_without_secret: linesWhere((step) => !step.existing && !step.endpoint.secret),
    lines_with_other_secret: linesWhere((step) => step.existing?.knowsSecret === false),
  };
}

function sentencesOf(summary: ReturnType<typeof summaryOf>): string {
  const did = (done: string, planned: string) => (summary.dry_run ? `Would ${planned}` : done);
  const some = (items: unknown[]) =>
    items.slice(0, SHOWN_LINES).join(", ") +
    (items.length > SHOWN_LINES ? ` and ${items.length - SHOWN_LINES} more` : "");
  const lines = (numbers: number[]) => `${numbers.length === 1 ? "line" : "lines"} ${some(numbers)}`;
  const {
    endpoints_existing: existing,
    endpoints_resumed: resumed,
    filters_added: filters,
    pins_added: pins,
    limits_raised: raised,
  } = summary;
  const { lines_without_secret: without, lines_with_other_secret: other } = summary;
  return [
    `${did("Created", "create")} ${pluralize(summary.tenants_created, "tenant")} and ${pluralize(summary.endpoints_created, "endpoint")}.`,
    existing && `${pluralize(existing, "endpoint exists", "endpoints exist")} already.`,
    resumed && `${did("Resumed", "resume")} ${pluralize(resumed, "endpoint")}.`,
    filters && `${did("Added", "add")} ${pluralize(filters, "filtered subscription")}.`,
    pins && `${did("Added", "add")} ${pluralize(pins, "version pin")}.`,
    raised.length && `${did("Raised", "raise")} the limit on endpoints for ${some(raised)}.`,
    without.length &&
      `${did("Made", "make")} a new secret, which the receiver does not know yet, for ${lines(without)}.`,
    other.length && `Hookhaul signs with another secret than that of ${lines(other)}, and keeps it.`,
  ]
    .filter(Boolean)
    .join("\n");
}
