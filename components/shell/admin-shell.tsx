"use client";

import {
  Activity,
  Building2,
  ChartColumn,
  Gauge,
  Import,
  KeyRound,
  Layers,
  Search,
  Shapes,
  Siren,
} from "lucide-react";
import type { ReactNode } from "react";
import { SessionGate } from "@/components/auth/session/session-gate";
import { HoldsBanner } from "@/components/holds/holds-banner";
import type { NavItem } from "./command-menu";
import { Dashboard } from "./dashboard";

const LINKS: NavItem[] = [
  { title: "Tenants", href: "/admin", icon: Building2 },
  { title: "Search", href: "/admin/search", icon: Search },
  { title: "Incidents", href: "/admin/incidents", icon: Siren },
  { title: "Event types", href: "/admin/event-types", icon: Shapes },
  { title: "Sources", href: "/admin/sources", icon: Import },
  { title: "System", href: "/admin/system", icon: Activity },
  { title: "Pools", href: "/admin/pools", icon: Layers },
  { title: "SLA report", href: "/admin/sla", icon: Gauge },
  { title: "Usage", href: "/admin/usage", icon: ChartColumn },
  { title: "Access", href: "/admin/access", icon: KeyRound },
];

const search = (typed: string): NavItem[] => [
  {
    title: `Search all tenants for “${typed}”`,
    href: `/admin/search?q=${encodeURIComponent(typed)}`,
    icon: Search,
  },
];

export function AdminShell({ children }: { children: ReactNode }) {
  return (
    <SessionGate area="/admin">
      <Dashboard links={LINKS} search={search}>
        <HoldsBanner />
        {children}
      </Dashboard>
    </SessionGate>
  );
}
