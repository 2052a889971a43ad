import { useQuery } from "@tanstack/react-query";
import { Field, Form, SubmitButton } from "@/components/patterns/form";
import { Loaded } from "@/components/patterns/loaded";
import { useApi, useCan, useMe } from "@/components/session";
import { Card } from "@/components/ui/card";
import { Textarea } from "@/components/ui/input";
import { toast } from "@/components/ui/toast";

export function Notifications() {
  const [api, { id }, canEdit] = [useApi(), useMe().tenant!, useCan("manage_tenant")];
  const query = useQuery({ queryKey: ["tenant", id], queryFn: () => api.tenants.get({ id }) });
  async function save({ notification_emails: typed = "" }: Record<string, string>) {
    await api.tenants.update({ id, notification_emails: typed.split(/[\s,;]+/).filter(Boolean) });
    toast.success("Addresses saved");
  }
  return (
    <Card
      title="Notification addresses"
      description="Who to contact about an endpoint. The addresses are only stored: Hookhaul sends no mail."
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
