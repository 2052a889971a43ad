import { Field } from "@/components/patterns/form";
import { Input } from "@/components/ui/input";
import { LIMITS } from "@/lib/contract/limits";

export function NewPassword({ name, autoFocus }: { name: string; autoFocus?: boolean }) {
  return (
    <Field name={name} label="New password" hint={`At least ${LIMITS.minPasswordLength} characters.`}>
      <Input type="password" autoComplete="new-password" autoFocus={autoFocus} />
    </Field>
  );
}
