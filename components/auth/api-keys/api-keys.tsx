import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { createdAtColumn, DataTable, type Column } from "@/components/patterns/data-table";
import { FormDialog } from "@/components/patterns/form-dialog";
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
    createdAtColumn("Created", "w-36 text-muted max-sm:hidden", { relative: true }),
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
        description={tenant ? "Keys that authenticate API requests." : "Admin keys can access every tenant."}
        actions={
          <Button icon={Plus} variant="primary" onClick={() => setCreating(true)}>
            Create key
          </Button>
        }
      />
      <DataTable
        label="API keys"
        columns={columns}
        list={list}
        empty={{
          icon: KeyRound,
          title: "No API keys yet",
          detail: "Create a key to use the API from your own code.",
        }}
      />
      {creating && <CreateKey onCreated={setCreated} onClose={() => setCreating(false)} />}
      {created && (
        <OneTimeSecret
          title="Your new API key"
          description="Send the key in the “Authorization: Bearer <key>” header."
          label="API key"
          secret={created}
          onClose={() => setCreated(undefined)}
        />
      )}
      {revoking && (
        <FormDialog
          title={`Revoke ${revoking.name}?`}
          description="The key and any links created with it stop working within a second."
          action="Revoke key"
          danger
          onSubmit={() => api.apiKeys.delete({ id: revoking.id })}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </>
  );
}
