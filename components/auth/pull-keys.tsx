import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { OneTimeSecret } from "@/components/auth/one-time-secret";
import { useApi, useApiQuery } from "@/components/auth/session";
import { allPages } from "@/components/patterns/all-pages";
import { createdAtColumn, DataTable, type Column } from "@/components/patterns/data-table";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { Button } from "@/components/ui/button";
import { SectionHeading } from "@/components/ui/card";
import { Input } from "@/components/ui/input";
import type { Client } from "@/sdk";

type ApiKey = Awaited<ReturnType<Client["apiKeys"]["list"]>>["data"][number];

export function PullKeys({ endpointId: endpoint_id }: { endpointId: string }) {
  const api = useApi();
  const keys = useApiQuery(["api-keys", { endpoint_id }], (api) =>
    allPages((page) => api.apiKeys.list({ ...page, endpoint_id })),
  );
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<string>();
  const [revoking, setRevoking] = useState<ApiKey>();

  async function create({ name = "" }: Record<string, string>) {
    setCreated((await api.apiKeys.create({ name, scopes: ["pull"], endpoint_id })).key);
  }
  const columns: Column<ApiKey>[] = [
    { title: "Name", cell: ({ name }) => <span className="font-medium">{name}</span> },
    { title: "Key", className: "w-28", cell: ({ hint }) => <code className="text-xs">hh_…{hint}</code> },
    createdAtColumn("Created", "w-36 text-muted max-sm:hidden", { relative: true }),
    {
      title: "Actions",
      header: null,
      className: "w-24 text-right",
      cell: (key) => (
        <Button variant="ghost" aria-label={`Revoke ${key.name}`} onClick={() => setRevoking(key)}>
          Revoke
        </Button>
      ),
    },
  ];
  return (
    <section className="space-y-3 pt-2">
      <SectionHeading
        title="Pull keys"
        description="A pull key can only pull and acknowledge this endpoint's deliveries."
        actions={
          <Button icon={Plus} onClick={() => setCreating(true)}>
            Create pull key
          </Button>
        }
      />
      <DataTable
        label="Pull keys"
        columns={columns}
        list={{ rows: keys.data, error: keys.error, retry: keys.refetch }}
        empty={{ icon: KeyRound, title: "No pull keys yet", detail: "Create a key for your receiver." }}
      />
      {creating && (
        <FormDialog
          title="Create a pull key"
          description="The key works until you revoke it or delete this endpoint."
          action="Create key"
          onSubmit={create}
          onClose={() => setCreating(false)}
        >
          <Field name="name" label="Name" hint="Describe where the key will be used.">
            <Input autoComplete="off" />
          </Field>
        </FormDialog>
      )}
      {created && (
        <OneTimeSecret
          title="Your new pull key"
          description="Set HOOKHAUL_KEY to this key, then run a command from “How to pull”."
          label="Pull key"
          secret={created}
          onClose={() => setCreated(undefined)}
        />
      )}
      {revoking && (
        <FormDialog
          title={`Revoke ${revoking.name}?`}
          description="The key stops working within a second. Deliveries wait until a receiver pulls them with another key."
          action="Revoke key"
          danger
          onSubmit={() => api.apiKeys.delete({ id: revoking.id })}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </section>
  );
}
