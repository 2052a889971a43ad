import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi } from "@/components/auth/session";
import { Options, Select } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { DAY_S } from "@/lib/contract/durations";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { CurrentSecret, SignatureAlgorithm } from "@/lib/contract/schemas/signing-key";

const GRACE_PERIODS = [
  [0, "Immediately (a secret was leaked)"],
  [3600, "In 1 hour"],
  [DAY_S, "In 1 day"],
  [7 * DAY_S, "In 7 days"],
  [30 * DAY_S, "In 30 days"],
  [90 * DAY_S, "In 90 days"],
] as const;

interface RotateDialogProps {
  endpoint: EndpointResponse;
  onRotated(secret: CurrentSecret): void;
  onClose(): void;
}

export function RotateDialog({
  endpoint: { id, public_key, config },
  onRotated,
  onClose,
}: RotateDialogProps) {
  const api = useApi();

  async function rotate({ grace_s, signature_algorithm: algorithm }: Record<string, string>) {
    const signature_algorithm = algorithm as SignatureAlgorithm | undefined;
    const rotated = await api.endpoints.rotateSecret({
      id,
      grace_s: Number(grace_s),
      signature_algorithm,
    });
    onRotated(rotated);
    toast.success("Secret rotated. Update your server with the new secret.");
  }

  return (
    <FormDialog
      title="Rotate the signing secret"
      description="Requests are signed with both the new and the previous secrets until those expire, so you can update your server without downtime."
      action="Rotate secret"
      unsaved={false}
      onSubmit={rotate}
      onClose={onClose}
    >
      <Field
        name="grace_s"
        label="Expire the current and previous secrets"
        hint="A server that still uses an expired secret will reject every request. To stop only a previous secret, cancel and revoke that secret."
      >
        <Select defaultValue={7 * DAY_S}>
          <Options choices={GRACE_PERIODS} />
        </Select>
      </Field>
      {!config.legacy_signature && (
        <Field
          name="signature_algorithm"
          label="Signature algorithm"
          hint="With a key pair, your server needs only the public key."
        >
          <Select defaultValue={public_key ? "ed25519" : "hmac-sha256"}>
            <option value="hmac-sha256">Shared secret (HMAC-SHA256)</option>
            <option value="ed25519">Key pair (Ed25519)</option>
          </Select>
        </Field>
      )}
    </FormDialog>
  );
}
