import { Bird } from "lucide-react";
import { useState } from "react";
import { formatShare } from "@/components/stats/charts/format";
import { useStatsQuery } from "@/components/stats/charts/use-stats";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { EmptyState } from "@/components/patterns/empty-state";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { pluralize, formatCount } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { Time } from "@/components/patterns/time";
import { useApi, useCan } from "@/components/auth/session";
import type { Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CARD, SectionHeading } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { CANARY_RULE, type CanaryResponse, type Comparison } from "@/lib/contract/schemas/canary";

const RULE = `The canary is rolled back if its success rate stays ${CANARY_RULE.gap * 100} percentage points below the expected rate for ${CANARY_RULE.minutes} minutes.`;
const NUMBER_CELL = "w-20 text-right tabular-nums sm:w-36";

const COLUMNS: Column<Comparison["canary"] & { id: string }>[] = [
  { title: "Tenants", className: "font-medium", cell: ({ id }) => id },
  {
    title: "Attempts",
    className: `${NUMBER_CELL} max-sm:hidden`,
    cell: ({ attempts }) => formatCount(attempts),
  },
  { title: "Success", className: NUMBER_CELL, cell: (row) => formatShare(row.success_rate) },
  { title: "Baseline", className: NUMBER_CELL, cell: (row) => formatShare(row.usual_success_rate) },
];

const COMPARISON_LABELS: Record<Comparison["judgement"], [Tone, string]> = {
  too_few_attempts: ["neutral", "Not enough attempts to compare"],
  level: ["success", "The canary's success rate is as expected"],
  lower_at_times: ["warning", "The canary's success rate has been low at times"],
  lower_throughout: ["warning", "The canary's success rate has been consistently low"],
};

export function CanarySection() {
  const [api, canEdit] = [useApi(), useCan("administer")];
  const [editing, setEditing] = useState(false);
  const [ending, setEnding] = useState(false);
  const query = useStatsQuery(["canary"], (api, { signal }) => api.canary.get({}, { signal }));
  const canary = query.data?.data;
  const action = !canary ? "Start a canary" : canary.handed_back_at ? "Restart canary" : "Change tiers";

  const actions = (
    <>
      {canary && <Button onClick={() => setEnding(true)}>End canary</Button>}
      <Button onClick={() => setEditing(true)}>{action}</Button>
    </>
  );
  return (
    <section className="space-y-3">
      <SectionHeading title="Canary" description={RULE} actions={canEdit && query.data && actions} />
      <Loaded query={query}>
        {({ data }) =>
          data ? (
            <CanaryComparison canary={data} />
          ) : (
            <div className={CARD}>
              <EmptyState
                icon={Bird}
                title="No canary"
                detail="Run a new version in a separate pool, and roll it out to one tier of tenants first."
              />
            </div>
          )
        }
      </Loaded>
      {ending && (
        <FormDialog
          title="End the canary?"
          description="Its tenants move back to their usual pools, and its comparison is discarded."
          action="End canary"
          danger
          onSubmit={() => api.canary.end({})}
          onClose={() => setEnding(false)}
        />
      )}
      {editing && (
        <FormDialog
          title={action}
          description="Tenants in these tiers move to the canary pool, unless they are pinned to a pool."
          action="Save canary"
          onSubmit={({ pool, tiers }) =>
            api.canary.start({ pool: pool!.trim(), tiers: tiers!.split(/[\s,]+/).filter(Boolean) })
          }
          onClose={() => setEditing(false)}
        >
          <Field
            name="pool"
            label="Pool"
            hint="The HOOKHAUL_POOL value of the workers that run the new version."
          >
            <Input defaultValue={canary?.pool ?? "canary"} />
          </Field>
          <Field name="tiers" label="Tiers" hint="Separate tiers with commas.">
            <Input defaultValue={canary?.tiers.join(", ")} placeholder="free, trial" />
          </Field>
        </FormDialog>
      )}
    </section>
  );
}

function CanaryComparison({ canary }: { canary: CanaryResponse }) {
  const { pool, tiers, status, tenants, started_at, handed_back_at, comparison } = canary;
  const [tone, title] =
    status === "running"
      ? COMPARISON_LABELS[comparison.judgement]
      : status === "no_workers"
        ? (["warning", `The pool ${pool} has no workers, so no tenants have moved`] as const)
        : (["danger", "The canary was rolled back"] as const);
  const rows = [
    { id: "Canary", ...comparison.canary },
    { id: "Other tenants", ...comparison.rest },
  ];
  return (
    <>
      <Alert tone={tone} title={title}>
        <p>
          The pool {pool} was assigned {pluralize(tenants, "tenant")} ({tiers.join(", ")}){" "}
          <Time value={started_at} relative />.
          {comparison.expected_success_rate !== null &&
            ` The expected success rate ${handed_back_at ? "was" : "is"} ${formatShare(comparison.expected_success_rate)}.`}
        </p>
      </Alert>
      <DataTable label="Canary comparison" columns={COLUMNS} list={{ rows }} />
      <p className="text-compact text-muted">
        Covers the {CANARY_RULE.minutes} minutes up to{" "}
        {handed_back_at ? <Time value={handed_back_at} /> : "now"}. Baseline is the same tenants' success rate
        in the day before the canary started.
      </p>
    </>
  );
}
