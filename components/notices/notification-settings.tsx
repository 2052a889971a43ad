import { useSite } from "@/components/patterns/brand/site";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { useApi, useApiQuery, useCan, useMe } from "@/components/auth/session";
import { Card } from "@/components/ui/card";
import { Textarea } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";

export function NotificationSettings() {
  const [api, { id }, canEdit] = [useApi(), useMe().tenant!, useCan("manage_tenant")];
  const query = useApiQuery(["tenant", id], (api) => api.tenants.get({ id }));
  const { sendsMail } = useSite();
  async function save({ notification_emails: typed = "" }: Record<string, string>) {
    await api.tenants.update({ id, notification_emails: typed.split(/[\s,;]+/).filter(Boolean) });
    toast.success("Addresses saved");
  }
  return (
    <Card
      title="Email notifications"
      description={
        sendsMail
          ? "These addresses receive notices about failing endpoints, dead letters and old secrets, in at most one email per hour."
          : "Contact addresses for your endpoints. Email is not configured, so notices appear only in the portal."
      }
      className="max-w-2xl"
    >
      <Loaded query={query}>
        {({ notification_emails }) => (
          <Form onSubmit={save}>
            <Field
              name="notification_emails"
              label="Email addresses"
              hint={
                canEdit
                  ? "Enter up to 20 addresses, one per line."
                  : "Your role cannot change these addresses."
              }
            >
              <Textarea
                defaultValue={notification_emails.join("\n")}
                placeholder={canEdit ? "ops@example.com" : "None"}
                disabled={!canEdit}
                spellCheck={false}
                autoCapitalize="none"
              />
            </Field>
            {canEdit && <SubmitButton>Save addresses</SubmitButton>}
          </Form>
        )}
      </Loaded>
    </Card>
  );
}
