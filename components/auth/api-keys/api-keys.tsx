import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { EmptyState } from "@/components/patterns/empty-state";
import { FormDialog } from "@/components/patterns/form-dialog";
import { Time } from "@/components/patterns/time";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useApi, useMe } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { SectionHeading } from "@/components/ui/card";
import type { Client } from "@/sdk";
import { CreateKey } from "./create-key";
import { useManagedTenant } from "@/components/auth/managed-tenant";
import { OneTimeSecret } from "@/components/auth/one-time-secret";

type ApiKey = Awaited<ReturnType<Client["apiKeys"]["list"]>>["data"][number];

export function ApiKeys() {
  const [api, me, tenant] = [useApi(), useMe(), useManagedTenant()];
  const list = usePagedList(["api-keys", tenant], (cursor, signal) =>
    api.apiKeys.list({ tenant, admins: !tenant, cursor }, { signal }),
  );
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<string>();
  const [revoking, setRevoking] = useState<ApiKey>();

  const columns: Column<ApiKey>[] = [
    { title: "Name", cell: ({ name }) => <span className="font-medium">{name}</span> },
    {
      title: "Key",
      className: "w-28 max-md:hidden",
      cell: ({ hint }) => <code className="text-xs">hh_…{hint}</code>,
    },
    {
      title: "Scopes",
      cell: ({ scopes, endpoint_id }) => (
        <span className="flex flex-wrap items-center gap-1">
          {scopes.map((scope) => (
            <Badge key={scope}>{scope}</Badge>
          ))}
          {endpoint_id && <code className="truncate text-xs text-muted">{endpoint_id}</code>}
        </span>
      ),
    },
    {
      title: "Created",
      className: "w-36 text-muted max-sm:hidden",
      cell: (key) => <Time value={key.created_at} relative />,
    },
    {
      title: "Actions",
      header: null,
      className: "w-24 text-right",
      cell: (key) =>
        !(me.tenant && key.scopes.includes("publish")) && (
          <Button variant="ghost" aria-label={`Revoke ${key.name}`} onClick={() => setRevoking(key)}>
            Revoke
          </Button>
        ),
    },
  ];
  return (
    <>
      <SectionHeading
        title={tenant ? "API keys" : "Admin keys"}
        description={tenant ? "For scripts and services." : "Each one reaches every tenant."}
        actions={
          <Button variant="primary" onClick={() => setCreating(true)}>
            <Plus />
            Create key
          </Button>
        }
      />
      <DataTable
        label="API keys"
        columns={columns}
        list={list}
        empty={
          <EmptyState
            icon={KeyRound}
            title="No keys yet"
            detail="Whatever these pages do, a key can do through the API."
          />
        }
      />
      {creating && <CreateKey onCreated={setCreated} onClose={() => setCreating(false)} />}
      {created && (
        <OneTimeSecret
          title="Your new key"
          description="Send it in the header “Authorization: Bearer <key>”."
          label="API key"
          secret={created}
          onClose={() => setCreated(undefined)}
        />
      )}
      {revoking && (
        <FormDialog
          title={`Revoke ${revoking.name}?`}
          description="It stops working within a second, and so do the links that it made."
          action="Revoke key"
          danger
          onSubmit={() => api.apiKeys.delete({ id: revoking.id })}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </>
  );
}
