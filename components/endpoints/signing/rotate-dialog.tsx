import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi } from "@/components/auth/session";
import { Select } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { DAY_S } from "@/lib/contract/durations";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import type { SignatureAlgorithm } from "@/lib/contract/schemas/signing-key";

const GRACES = [
  [0, "Stop at once: one has leaked"],
  [3600, "Sign for 1 more hour"],
  [DAY_S, "Sign for 1 more day"],
  [7 * DAY_S, "Sign for 7 more days"],
  [30 * DAY_S, "Sign for 30 more days"],
  [90 * DAY_S, "Sign for 90 more days"],
] as const;

interface RotateDialogProps {
  endpoint: EndpointResponse;
  /** Gets a shared secret. A public key comes with the endpoint. */
  onRotated(secret: string | undefined): void;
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
    const { secret } = await api.endpoints.rotateSecret({
      id,
      grace_s: Number(grace_s),
      signature_algorithm,
    });
    onRotated(secret.startsWith("whpk_") ? undefined : secret);
    toast.success("Secret rotated. Give the new one to your receiver.");
  }

  return (
    <FormDialog
      title="Rotate the signing secret"
      description="Requests are signed with the new secret and the older ones, so your receiver can switch without missing any."
      action="Rotate secret"
      onSubmit={rotate}
      onClose={onClose}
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
      {!config.legacy_signature && (
        <Field
          name="signature_algorithm"
          label="Sign with"
          hint="With a key pair, your receiver needs only the public key."
        >
          <Select defaultValue={public_key ? "ed25519" : "hmac-sha256"}>
            <option value="hmac-sha256">A shared secret (HMAC-SHA256)</option>
            <option value="ed25519">A key pair (Ed25519)</option>
          </Select>
        </Field>
      )}
    </FormDialog>
  );
}
