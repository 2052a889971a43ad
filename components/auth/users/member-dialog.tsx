import { Field } from "@/components/patterns/form";
import { FormDialog } from "@/components/patterns/form-dialog";
import { formatTime } from "@/components/patterns/format";
import { useApi, useMe } from "@/components/auth/session";
import { Checkbox, Input } from "@/components/ui/input";
import { ADMIN_ROLES, TENANT_ROLES, type Role } from "@/lib/contract/permissions";
import type { Client } from "@/sdk";
import { useManagedTenant } from "@/components/auth/managed-tenant";
import { ROLE_HINTS, ROLE_NAMES } from "./roles";
import { OneTimeSecret } from "@/components/auth/one-time-secret";

export type Member = Awaited<ReturnType<Client["users"]["update"]>>;

export type MemberAction = { kind: "invite" } | { kind: "role" | "link" | "remove"; member: Member };

export interface MemberLink {
  email: string;
  url: string;
  expires_at: string;
}

interface MemberDialogProps {
  action: MemberAction;
  onLink(link: MemberLink): void;
  onClose(): void;
}

export function MemberDialog({ action, onLink, onClose }: MemberDialogProps) {
  const [api, me, tenant] = [useApi(), useMe(), useManagedTenant()];
  if (action.kind === "invite") {
    const invite = async ({ email = "", role }: Record<string, string>) => {
      const invited = await api.users.invite({ tenant, email, role: role as Role });
      onLink({ email: invited.email, ...invited.link });
    };
    return (
      <FormDialog
        title="Invite a user"
        description="This creates an invitation link for you to send."
        action="Create invitation"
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
        description="The change takes effect immediately and revokes the links that this user created."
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
        action="Create link"
        onSubmit={async () => onLink({ email, ...(await api.users.createLink({ id })) })}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={id === me.id ? "Remove yourself?" : `Remove ${email}?`}
      description="The user's sessions and links are revoked immediately. API keys that the user created keep working until you revoke them."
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
      title={`Send this link to ${link.email}`}
      description={`The link can be used once, and expires ${formatTime(link.expires_at)}.`}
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
