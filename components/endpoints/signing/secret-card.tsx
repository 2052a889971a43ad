import { Eye, EyeOff, RefreshCw } from "lucide-react";
import { useState } from "react";
import { CopyButton } from "@/components/patterns/copy-button";
import { Copyable } from "@/components/patterns/facts";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { Time } from "@/components/patterns/time";
import { useAction } from "@/components/patterns/use-action";
import { useApi, useCan } from "@/components/session";
import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { toast } from "@/components/ui/toast";
import type { EndpointReply } from "@/lib/contract/schemas/endpoint";

const DAY_S = 86_400;
const GRACES = [
  [0, "Stop at once: one has leaked"],
  [3600, "Sign for 1 more hour"],
  [DAY_S, "Sign for 1 more day"],
  [7 * DAY_S, "Sign for 7 more days"],
  [30 * DAY_S, "Sign for 30 more days"],
  [90 * DAY_S, "Sign for 90 more days"],
] as const;

/** The libraries read a secret as Base64, so one that is used as its own bytes needs this spelling. */
const forLibraries = (secret: string) =>
  `whsec_${btoa(String.fromCharCode(...new TextEncoder().encode(secret)))}`;

export function SecretCard({ endpoint: { id, secret_rotated_at } }: { endpoint: EndpointReply }) {
  const api = useApi();
  const allowed = useCan("manage_secrets");
  const [secret, setSecret] = useState<string>();
  const [rotating, setRotating] = useState(false);
  const reveal = useAction(async () => setSecret((await api.endpoints.secret({ id })).secret));

  async function rotate({ grace_s }: Record<string, string>) {
    setSecret((await api.endpoints.rotateSecret({ id, grace_s: Number(grace_s) })).secret);
    toast.success("Secret rotated. Give the new one to your receiver.");
  }

  const actions = allowed && (
    <>
      <Button
        variant="secondary"
        pending={reveal.isPending}
        onClick={() => (secret ? setSecret(undefined) : reveal.mutate())}
      >
        {secret ? <EyeOff /> : <Eye />}
        {secret ? "Hide" : "Reveal"}
      </Button>
      <Button variant="secondary" onClick={() => setRotating(true)}>
        <RefreshCw />
        Rotate
      </Button>
    </>
  );
  return (
    <Card
      title="Signing secret"
      description={
        <>
          Made <Time value={secret_rotated_at} relative />. Each reveal goes into the audit log.
        </>
      }
      actions={actions}
    >
      {allowed ? (
        <div className="flex min-h-10 items-center justify-between gap-2 rounded-lg border bg-surface py-1 pr-1 pl-4">
          {secret ? (
            <>
              <code className="text-xs wrap-anywhere">{secret}</code>
              <CopyButton text={secret} label="Copy the secret" />
            </>
          ) : (
            <code role="img" aria-label="The secret is hidden" className="overflow-hidden text-xs text-muted">
              {"•".repeat(32)}
            </code>
          )}
        </div>
      ) : (
        <Notice tone="neutral">Your role cannot see or rotate secrets. Ask a member or an owner.</Notice>
      )}
      {secret && !secret.startsWith("whsec_") && (
        <Notice tone="neutral" title="The libraries below need this secret in another spelling">
          <Copyable text={forLibraries(secret)} name="the secret for libraries" />
        </Notice>
      )}
      {rotating && (
        <FormDialog
          title="Rotate the signing secret"
          description="Requests are signed with the new secret and the older ones, so your receiver can switch without missing any."
          action="Rotate secret"
          onSubmit={rotate}
          onClose={() => setRotating(false)}
        >
          <Field
            name="grace_s"
            label="Older secrets"
            hint="Once they stop, a receiver that still has one refuses every request."
          >
            <Select defaultValue={7 * DAY_S}>
              {GRACES.map(([seconds, words]) => (
                <option key={seconds} value={seconds}>
                  {words}
                </option>
              ))}
            </Select>
          </Field>
        </FormDialog>
      )}
    </Card>
  );
}
