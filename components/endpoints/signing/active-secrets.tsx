import { useState } from "react";
import { useApi, useApiQuery } from "@/components/auth/session";
import { FormDialog } from "@/components/patterns/form-dialog";
import { LIVE_REFRESH_MS } from "@/components/patterns/live-list";
import { Loaded } from "@/components/patterns/loaded";
import { Time } from "@/components/patterns/time";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { toast } from "@/components/ui/toast";
import type { ActiveSecret } from "@/lib/contract/schemas/signing-key";

const nameOf = ({ hint, signature_algorithm }: ActiveSecret) =>
  `${signature_algorithm === "ed25519" ? "key" : "secret"}${hint ? ` ending in ${hint}` : ""}`;

/** Shown during a rotation, while more than one secret signs requests. */
export function ActiveSecrets({ id }: { id: string }) {
  const api = useApi();
  const [revoking, setRevoking] = useState<ActiveSecret>();
  const query = useApiQuery(["secrets", id], (api, { signal }) => api.endpoints.secrets({ id }, { signal }), {
    refetchInterval: LIVE_REFRESH_MS,
  });

  async function revoke(secret: ActiveSecret) {
    await api.endpoints.revokeSecret({ id, secret_id: secret.id });
    toast.success("Secret revoked");
  }

  const row = (secret: ActiveSecret) => (
    <li key={secret.id} className="flex min-h-12 items-center gap-3 py-2 pr-2 pl-4 text-compact">
      <div className="min-w-0 flex-1">
        <p className="font-medium first-letter:uppercase">{nameOf(secret)}</p>
        <p className="text-muted">
          {secret.expires_at ? (
            <>
              Expires <Time value={secret.expires_at} />
            </>
          ) : (
            "Does not expire"
          )}
        </p>
      </div>
      {secret.expires_at ? (
        <Button aria-label={`Revoke the ${nameOf(secret)}`} onClick={() => setRevoking(secret)}>
          Revoke
        </Button>
      ) : (
        <Badge tone="success" className="mr-2">
          Current
        </Badge>
      )}
    </li>
  );

  return (
    <>
      <Loaded query={query} skeleton="h-0">
        {({ data }) =>
          data.length > 1 && (
            <div className="space-y-1.5">
              <p className="text-compact text-muted">Every request is signed with each of these secrets.</p>
              <ul aria-label="Active secrets" className="divide-y rounded-lg border">
                {data.map(row)}
              </ul>
            </div>
          )
        }
      </Loaded>
      {revoking && (
        <FormDialog
          danger
          title={`Revoke the ${nameOf(revoking)}?`}
          description="A server that still uses this secret will reject every request. The current secret keeps working."
          action="Revoke secret"
          onSubmit={() => revoke(revoking)}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </>
  );
}
