import { useSite } from "@/components/patterns/brand/site";
import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { formatTime } from "@/components/patterns/format";
import { useApi, useMe } from "@/components/auth/session";
import { Checkbox, Input } from "@/components/ui/input";
import { ADMIN_ROLES, TENANT_ROLES, type Role } from "@/lib/contract/permissions";
import type { UserLink } from "@/lib/contract/schemas/auth";
import type { Client } from "@/sdk";
import { useManagedTenant } from "@/components/auth/managed-tenant";
import { ROLE_HINTS, ROLE_NAMES } from "./roles";
import { OneTimeSecret } from "@/components/auth/one-time-secret";

export type Member = Awaited<ReturnType<Client["users"]["update"]>>;

export type MemberAction = { kind: "invite" } | { kind: "role" | "link" | "remove"; member: Member };

export interface MemberLink extends UserLink {
  email: string;
}

const EMAIL_OUTCOMES: Record<UserLink["email_status"], string> = {
  sent: "You can also send this link yourself. ",
  not_sent: "",
  rate_limited: "No email was sent, because too many invitations were emailed in the last hour. ",
  failed: "No email was sent, because the mail server did not accept it. ",
};

interface MemberDialogProps {
  action: MemberAction;
  onLink(link: MemberLink): void;
  onClose(): void;
}

export function MemberDialog({ action, onLink, onClose }: MemberDialogProps) {
  const [api, me, tenant] = [useApi(), useMe(), useManagedTenant()];
  const { sendsMail } = useSite();
  if (action.kind === "invite") {
    const invite = async ({ email = "", role }: Record<string, string>) => {
      const invited = await api.users.invite({ tenant, email, role: role as Role });
      onLink({ email: invited.email, ...invited.link });
    };
    return (
      <FormDialog
        title="Invite a user"
        description={
          sendsMail
            ? "The user gets an email with an invitation link."
            : "This creates an invitation link for you to send."
        }
        action={sendsMail ? "Send invitation" : "Create invitation"}
        onSubmit={invite}
        onClose={onClose}
      >
        <Field name="email" label="Email">
          <Input type="email" autoComplete="off" />
        </Field>
        <RoleField initial={tenant ? "member" : "support"} />
      </FormDialog>
    );
  }
  const { id, email, role, status } = action.member;
  if (action.kind === "role") {
    return (
      <FormDialog
        title={`Change the role of ${email}`}
        description="The change takes effect immediately and revokes the links that this user created, including pending invitations."
        action="Change role"
        onSubmit={({ role }) => api.users.update({ id, role: role as Role })}
        onClose={onClose}
      >
        <RoleField initial={role} />
      </FormDialog>
    );
  }
  if (action.kind === "link") {
    return (
      <FormDialog
        title={status === "invited" ? `Invite ${email} again?` : `Reset the password of ${email}?`}
        description="Anyone with the new link can access the account. Previous links stop working."
        action={status === "invited" && sendsMail ? "Send invitation" : "Create link"}
        onSubmit={async () => onLink({ email, ...(await api.users.createLink({ id })) })}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={id === me.id ? "Remove yourself?" : `Remove ${email}?`}
      description="The user's sessions, links and pending invitations are revoked immediately. API keys that the user created keep working until you revoke them."
      action="Remove"
      danger
      onSubmit={({ force }) => api.users.delete({ id, force: Boolean(force) })}
      onClose={onClose}
    >
      {!me.tenant && role === "owner" && (
        <Checkbox name="force" label="Remove even if this is the tenant's last owner" />
      )}
    </FormDialog>
  );
}

export function MemberLinkDialog({ link, onClose }: { link: MemberLink; onClose(): void }) {
  return (
    <OneTimeSecret
      title={`${link.email_status === "sent" ? "Invitation sent" : "Send this link"} to ${link.email}`}
      description={`${EMAIL_OUTCOMES[link.email_status]}The link can be used once, and expires ${formatTime(link.expires_at)}.`}
      label="Link"
      secret={link.url}
      onClose={onClose}
    />
  );
}

function RoleField({ initial }: { initial: Role }) {
  const roles = useManagedTenant() ? TENANT_ROLES : ADMIN_ROLES;
  return (
    <Field name="role" label="Role" group>
      {roles.map((role) => (
        <Checkbox
          key={role}
          type="radio"
          name="role"
          value={role}
          label={ROLE_NAMES[role]}
          hint={ROLE_HINTS[role]}
          defaultChecked={role === initial}
          className="py-1"
        />
      ))}
    </Field>
  );
}
