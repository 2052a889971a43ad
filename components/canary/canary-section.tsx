import { useQuery } from "@tanstack/react-query";
import { Bird } from "lucide-react";
import { useState } from "react";
import { formatShare } from "@/components/stats/charts/format";
import { STATS_REFRESH_MS } from "@/components/stats/charts/use-stats";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { EmptyState } from "@/components/patterns/empty-state";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { pluralize, formatCount } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { Time } from "@/components/patterns/time";
import { useAction } from "@/components/patterns/use-action";
import { useApi, useCan } from "@/components/auth/session";
import type { Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CARD, SectionHeading } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import { Alert } from "@/components/ui/alert";
import { CANARY_RULE, type CanaryResponse, type Comparison } from "@/lib/contract/schemas/canary";

const RULE = `It hands its tenants back when its success rate is ${CANARY_RULE.gap * 100} points too low for ${CANARY_RULE.minutes} minutes.`;
const FIGURE = "w-20 text-right tabular-nums sm:w-36";

const COLUMNS: Column<Comparison["canary"] & { id: string }>[] = [
  { title: "Tenants", className: "font-medium", cell: ({ id }) => id },
  { title: "Attempts", className: `${FIGURE} max-sm:hidden`, cell: ({ attempts }) => formatCount(attempts) },
  { title: "Success", className: FIGURE, cell: (row) => formatShare(row.success_rate) },
  { title: "Usually", className: FIGURE, cell: (row) => formatShare(row.usual_success_rate) },
];

const JUDGEMENTS: Record<Comparison["judgement"], [Tone, string]> = {
  too_few_attempts: ["neutral", "Too few attempts to tell"],
  level: ["success", "The canary is keeping level"],
  lower_at_times: ["warning", "The canary has been lower at times"],
  lower_throughout: ["warning", "The canary has been lower throughout"],
};

export function CanarySection() {
  const [api, canEdit] = [useApi(), useCan("administer")];
  const [editing, setEditing] = useState(false);
  const query = useQuery({
    queryKey: ["stats", "canary"],
    queryFn: ({ signal }) => api.canary.get({}, { signal }),
    refetchInterval: STATS_REFRESH_MS,
  });
  const end = useAction(() => api.canary.end({}), "The canary has ended.");
  const canary = query.data?.data;
  const action = !canary ? "Start a canary" : canary.handed_back_at ? "Start again" : "Change tiers";

  const actions = (
    <>
      {canary && (
        <Button variant="secondary" pending={end.isPending} onClick={() => end.mutate()}>
          End canary
        </Button>
      )}
      <Button variant="secondary" onClick={() => setEditing(true)}>
        {action}
      </Button>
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
                detail="Run a new version in a pool of its own, and give it a tier of tenants first."
              />
            </div>
          )
        }
      </Loaded>
      {editing && (
        <FormDialog
          title={action}
          description="The pool takes the tenants of these tiers, except those that are pinned."
          action="Save canary"
          onSubmit={({ pool, tiers }) =>
            api.canary.start({ pool: pool!.trim(), tiers: tiers!.split(/[\s,]+/).filter(Boolean) })
          }
          onClose={() => setEditing(false)}
        >
          <Field name="pool" label="Pool" hint="The HOOKHAUL_POOL of the workers to try out.">
            <Input defaultValue={canary?.pool ?? "canary"} />
          </Field>
          <Field name="tiers" label="Tiers" hint="Separated by commas.">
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
      ? JUDGEMENTS[comparison.judgement]
      : status === "no_workers"
        ? (["warning", `The pool ${pool} has no worker, so it has taken nobody`] as const)
        : (["danger", "The canary has handed its tenants back"] as const);
  const rows = [
    { id: "Canary", ...comparison.canary },
    { id: "The rest", ...comparison.rest },
  ];
  return (
    <>
      <Alert tone={tone} title={title}>
        <p>
          The pool {pool} was given {pluralize(tenants, "tenant")} ({tiers.join(", ")}){" "}
          <Time value={started_at} relative />.
          {comparison.expected_success_rate !== null &&
            ` A success rate of ${formatShare(comparison.expected_success_rate)} ${handed_back_at ? "was" : "is"} expected of it.`}
        </p>
      </Alert>
      <DataTable label="The canary and the rest" columns={COLUMNS} list={{ rows }} empty={null} />
      <p className="text-compact text-muted">
        The {CANARY_RULE.minutes} minutes up to {handed_back_at ? <Time value={handed_back_at} /> : "now"}.
        “Usually” is the same tenants in the day before the canary started.
      </p>
    </>
  );
}
