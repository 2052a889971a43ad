"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { EmptyState } from "@/components/patterns/empty-state";
import { Page } from "@/components/patterns/page";
import { useUrlState } from "@/components/patterns/use-url-state";
import { useMe } from "@/components/auth/session";
import { CARD } from "@/components/ui/card";
import { Tabs } from "@/components/ui/tabs";
import type { Permission } from "@/lib/contract/permissions";
import { ApiKeys } from "@/components/auth/api-keys/api-keys";
import { AuditLog } from "@/components/audit/audit-log";
import { TenantFilter } from "@/components/auth/managed-tenant";
import { Members } from "@/components/auth/users/members";
import { NotificationSettings } from "@/components/notices/notification-settings";

interface Section {
  title: string;
  permission: Permission;
  content: ReactNode;
}

const KEYS: Section = { title: "API keys", permission: "manage_keys", content: <ApiKeys /> };
const MEMBERS: Section = { title: "Members", permission: "manage_members", content: <Members /> };
const AUDIT: Section = { title: "Audit log", permission: "read", content: <AuditLog /> };

export function TenantSettings() {
  const notifications: Section = {
    title: "Notifications",
    permission: "read",
    content: <NotificationSettings />,
  };
  return (
    <Page title="Settings">
      <Sections sections={{ keys: KEYS, members: MEMBERS, notifications, audit: AUDIT }} />
    </Page>
  );
}

export function AdminAccess() {
  return (
    <Page
      title="Access"
      description="Select a tenant to manage its users and API keys."
      actions={<TenantFilter />}
    >
      <Sections sections={{ users: { ...MEMBERS, title: "Users" }, keys: KEYS, audit: AUDIT }} />
    </Page>
  );
}

function Sections({ sections }: { sections: Record<string, Section> }) {
  const { permissions, type, tenant } = useMe();
  const [{ tab }, change] = useUrlState(["tab"]);
  const entries = Object.entries(sections);
  const isAllowed = ({ permission }: Section) => permissions.includes(permission);
  const [name, section] =
    entries.find(([name]) => name === tab) ?? entries.find(([, each]) => isAllowed(each))!;
  const requiredRole = tenant ? "owner" : "admin";
  return (
    <Tabs
      label="Sections"
      tabs={Object.fromEntries(entries.map(([name, { title }]) => [name, title]))}
      value={name}
      onChange={(tab) => change({ tab })}
    >
      {isAllowed(section) ? (
        section.content
      ) : (
        <div className={CARD}>
          <EmptyState
            icon={Lock}
            title={`${section.title} are managed by ${requiredRole}s`}
            detail={
              type === "portal_link"
                ? "A portal link cannot grant access to others. Sign in as an owner to make changes."
                : `Ask an ${requiredRole} to make the change, or to give you that role.`
            }
          />
        </div>
      )}
    </Tabs>
  );
}
