import { useQuery } from "@tanstack/react-query";
import { useSite } from "@/components/patterns/brand/site";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { useApi, useCan, useMe } from "@/components/auth/session";
import { Card } from "@/components/ui/card";
import { Textarea } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";

export function NotificationSettings() {
  const [api, { id }, canEdit] = [useApi(), useMe().tenant!, useCan("manage_tenant")];
  const query = useQuery({ queryKey: ["tenant", id], queryFn: () => api.tenants.get({ id }) });
  const { sendsMail } = useSite();
  async function save({ notification_emails: typed = "" }: Record<string, string>) {
    await api.tenants.update({ id, notification_emails: typed.split(/[\s,;]+/).filter(Boolean) });
    toast.success("Addresses saved");
  }
  return (
    <Card
      title="Notification addresses"
      description={
        sendsMail
          ? "Who gets the notices about failing endpoints, dead letters and old secrets. They come together, in at most one mail an hour."
          : "Who to contact about an endpoint. No mail server is set up here, so notices show in the portal only."
      }
      className="max-w-2xl"
    >
      <Loaded query={query}>
        {({ notification_emails }) => (
          <Form onSubmit={save}>
            <Field
              name="notification_emails"
              label="Email addresses"
              hint={canEdit ? "One on each line, up to 20." : "Your role cannot change them."}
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
