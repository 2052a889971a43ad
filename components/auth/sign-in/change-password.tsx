import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { useApi, useMe } from "@/components/auth/session";
import { Input } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";
import { NewPassword } from "./new-password";
import { startSession } from "./requests";

export function ChangePasswordDialog({ onClose }: { onClose(): void }) {
  const [api, me] = [useApi(), useMe()];
  async function change({ current_password = "", new_password = "" }: Record<string, string>) {
    await api.me.changePassword({ current_password, new_password });
    await startSession({ email: me.name, password: new_password, account: me.id });
    toast.success("Password changed");
  }
  return (
    <FormDialog
      title="Change your password"
      description="Changing your password signs you out of all other sessions, and revokes the portal links and reset links that you created. Your invitations keep working."
      action="Change password"
      onSubmit={change}
      onClose={onClose}
    >
      <Field name="current_password" label="Current password">
        <Input type="password" autoComplete="current-password" />
      </Field>
      <NewPassword name="new_password" />
    </FormDialog>
  );
}
