import { Eye, EyeOff, RefreshCw } from "lucide-react";
import { useState } from "react";
import { CopyButton } from "@/components/patterns/copy-button";
import { Copyable } from "@/components/patterns/description-list";
import { Time } from "@/components/patterns/time";
import { useAction } from "@/components/patterns/use-action";
import { useApi, useCan } from "@/components/auth/session";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Alert } from "@/components/ui/alert";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { CurrentSecret } from "@/lib/contract/schemas/signing-key";
import { ActiveSecrets } from "./active-secrets";
import { RotateDialog } from "./rotate-dialog";

/** The libraries read a secret as Base64, so a plain-text secret must be encoded for them. */
const encodeSecret = (secret: string) =>
  `whsec_${btoa(String.fromCharCode(...new TextEncoder().encode(secret)))}`;

export function SecretCard({ endpoint }: { endpoint: EndpointResponse }) {
  const { id, secret_rotated_at, public_key } = endpoint;
  const api = useApi();
  const allowed = useCan("manage_secrets");
  const [revealed, setRevealed] = useState<CurrentSecret>();
  const isCurrent = revealed && revealed.secret_rotated_at >= secret_rotated_at;
  const secret = isCurrent && !revealed.secret.startsWith("whpk_") ? revealed.secret : undefined;
  const [rotating, setRotating] = useState(false);
  const reveal = useAction(async () => setRevealed(await api.endpoints.secret({ id })));

  const shown = public_key ?? secret;
  const actions = allowed && (
    <>
      {!public_key && (
        <Button
          icon={secret ? EyeOff : Eye}
          pending={reveal.isPending}
          onClick={() => (secret ? setRevealed(undefined) : reveal.mutate())}
        >
          {secret ? "Hide" : "Reveal"}
        </Button>
      )}
      <Button icon={RefreshCw} onClick={() => setRotating(true)}>
        Rotate
      </Button>
    </>
  );
  return (
    <Card
      title={public_key ? "Public key" : "Signing secret"}
      description={
        <>
          Created <Time value={secret_rotated_at} relative />.{" "}
          {public_key
            ? "This key can verify requests, but cannot sign them."
            : "Revealing the secret is recorded in the audit log."}
        </>
      }
      actions={actions}
    >
      {allowed || public_key ? (
        <div className="flex min-h-10 items-center justify-between gap-2 rounded-lg border bg-surface py-1 pr-1 pl-4">
          {shown ? (
            <>
              <code className="text-xs wrap-anywhere">{shown}</code>
              <CopyButton text={shown} label={public_key ? "Copy public key" : "Copy secret"} />
            </>
          ) : (
            <code role="img" aria-label="The secret is hidden" className="overflow-hidden text-xs text-muted">
              {"•".repeat(32)}
            </code>
          )}
        </div>
      ) : (
        <Alert tone="neutral">Your role cannot see or rotate secrets. Ask a member or an owner.</Alert>
      )}
      {secret && !public_key && !secret.startsWith("whsec_") && (
        <Alert tone="neutral" title="Use this encoded secret with the libraries below">
          <Copyable text={encodeSecret(secret)} name="encoded secret" />
        </Alert>
      )}
      {revealed && !isCurrent && (
        <Alert tone="warning" role="status">
          The secret that was shown here has been rotated
          {public_key ? "." : ". Reveal it again to see the new one."}
        </Alert>
      )}
      {allowed && <ActiveSecrets id={id} />}
      {rotating && (
        <RotateDialog endpoint={endpoint} onRotated={setRevealed} onClose={() => setRotating(false)} />
      )}
    </Card>
  );
}
