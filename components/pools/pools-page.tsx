"use client";

import { Check, CornerDownRight, X } from "lucide-react";
import { useState } from "react";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { formatCount } from "@/components/patterns/format";
import { Loaded } from "@/components/patterns/loaded";
import { Page } from "@/components/patterns/page";
import { useApi, useCan } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { Select } from "@/components/ui/input";
import type { Pool } from "@/lib/contract/schemas/pool";
import { CanarySection } from "@/components/canary/canary-section";
import { UnservedPools, usePools } from "./unserved-pools";

const NUMBER_CELL = "w-20 text-right tabular-nums max-sm:hidden";

const COLUMNS: Column<Pool & { id: string }>[] = [
  { title: "Pool", className: "font-medium", cell: ({ name }) => name },
  { title: "Status", cell: (pool) => <PoolStatus {...pool} /> },
  {
    title: "Fallback",
    className: "max-md:hidden",
    cell: ({ fallback }) => fallback ?? <span className="text-muted">None</span>,
  },
  { title: "Workers", className: NUMBER_CELL, cell: ({ workers }) => formatCount(workers) },
  { title: "Tenants", className: NUMBER_CELL, cell: ({ tenants }) => formatCount(tenants) },
];

export function PoolsPage() {
  const canEdit = useCan("administer");
  const [edited, setEdited] = useState<Pool>();
  return (
    <Page
      title="Pools"
      description={`Set a worker's pool with HOOKHAUL_POOL, and a tenant's pool on the tenant's page.${canEdit ? " Open a pool to set its fallback." : ""}`}
    >
      <UnservedPools />
      <Loaded query={usePools()}>
        {({ data: pools }) => (
          <>
            <DataTable
              label="Pools"
              columns={COLUMNS}
              list={{ rows: pools.map((pool) => ({ ...pool, id: pool.name })) }}
              onOpen={canEdit ? (pool) => setEdited(pool) : undefined}
            />
            {edited && <FallbackDialog pool={edited} pools={pools} onClose={() => setEdited(undefined)} />}
            <CanarySection />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function PoolStatus({ name, served_by, tenants }: Pool) {
  const [tone, Icon, label] =
    served_by === name
      ? (["success", Check, "Active"] as const)
      : served_by
        ? (["warning", CornerDownRight, `Served by ${served_by}`] as const)
        : (["danger", X, "No workers"] as const);
  return (
    <Badge tone={tenants === 0 && served_by !== name ? "neutral" : tone} icon={Icon}>
      {label}
    </Badge>
  );
}

function FallbackDialog({ pool, pools, onClose }: { pool: Pool; pools: Pool[]; onClose(): void }) {
  const api = useApi();
  return (
    <FormDialog
      title={`Fallback pool for ${pool.name}`}
      description="The fallback pool delivers for this pool's tenants until this pool has a worker again."
      action="Save fallback"
      onSubmit={({ fallback }) => api.pools.put({ name: pool.name, fallback: fallback || null })}
      onClose={onClose}
    >
      <Field name="fallback" label="Fallback">
        <Select defaultValue={pool.fallback ?? ""}>
          {pools.map(({ name }) => name !== pool.name && <option key={name}>{name}</option>)}
          <option value="">None (hold deliveries)</option>
        </Select>
      </Field>
    </FormDialog>
  );
}
