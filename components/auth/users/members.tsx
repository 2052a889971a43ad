import { Link2, Plus, ShieldCheck, UserRoundX, UsersRound } from "lucide-react";
import { useState } from "react";
import { DataTable, type Column } from "@/components/patterns/data-table";
import { Time } from "@/components/patterns/time";
import { usePagedList } from "@/components/patterns/use-paged-list";
import { useApi, useMe } from "@/components/auth/session";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { SectionHeading } from "@/components/ui/card";
import { Menu, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { useManagedTenant } from "@/components/auth/managed-tenant";
import {
  MemberDialog,
  MemberLinkDialog,
  type Member,
  type MemberLink,
  type MemberAction,
} from "./member-dialog";
import { ROLE_NAMES } from "./roles";

/** A tenant's users, or for an admin the admin users. */
export function Members() {
  const [api, me, tenant] = [useApi(), useMe(), useManagedTenant()];
  const list = usePagedList(["users", tenant], (cursor, signal) =>
    api.users.list({ tenant, admins: !tenant, cursor }, { signal }),
  );
  const [action, setAction] = useState<MemberAction>();
  const [link, setLink] = useState<MemberLink>();

  const columns: Column<Member>[] = [
    {
      title: "Email",
      cell: ({ id, email, status, invitation_expires_at }) => (
        <span className="flex items-center gap-x-2 gap-y-0.5 py-1 max-sm:flex-wrap">
          <span className="truncate font-medium">{email}</span>
          {id === me.id && <Badge>You</Badge>}
          {status === "invited" &&
            (invitation_expires_at ? (
              <Badge tone="warning">Invited</Badge>
            ) : (
              <Badge tone="danger">Invitation ended</Badge>
            ))}
        </span>
      ),
    },
    { title: "Role", className: "w-20 sm:w-32", cell: ({ role }) => ROLE_NAMES[role] },
    {
      title: "Last sign-in",
      className: "w-36 text-muted max-sm:hidden",
      cell: ({ signed_in_at }) => (signed_in_at ? <Time value={signed_in_at} relative /> : "Never"),
    },
    {
      title: "Actions",
      header: null,
      className: "w-14 text-right",
      cell: (member) => (
        <Menu trigger={`Manage ${member.email}`}>
          <MenuItem icon={ShieldCheck} onSelect={() => setAction({ kind: "role", member })}>
            Change role
          </MenuItem>
          {member.id !== me.id && (
            <MenuItem icon={Link2} onSelect={() => setAction({ kind: "link", member })}>
              {member.status === "invited" ? "New invitation link" : "Password reset link"}
            </MenuItem>
          )}
          <MenuSeparator />
          <MenuItem icon={UserRoundX} danger onSelect={() => setAction({ kind: "remove", member })}>
            Remove
          </MenuItem>
        </Menu>
      ),
    },
  ];
  return (
    <>
      <SectionHeading
        title={tenant ? "Members" : "Admin users"}
        description={
          tenant
            ? `Users who can sign in to ${me.tenant?.name ?? tenant}.`
            : "Users who can sign in to the admin dashboard and see every tenant."
        }
        actions={
          <Button icon={Plus} variant="primary" onClick={() => setAction({ kind: "invite" })}>
            Invite
          </Button>
        }
      />
      <DataTable
        label="Members"
        columns={columns}
        list={list}
        empty={{
          icon: UsersRound,
          title: "No members yet",
          detail: "Invite a user to give them their own sign-in.",
        }}
      />
      {action && <MemberDialog action={action} onLink={setLink} onClose={() => setAction(undefined)} />}
      {link && <MemberLinkDialog link={link} onClose={() => setLink(undefined)} />}
    </>
  );
}
