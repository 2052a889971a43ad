"use client";

import { Bell, ChartColumn, Inbox, Search, Send, Settings, Shapes, Webhook, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { SessionGate } from "@/components/auth/session/session-gate";
import { idPattern } from "@/lib/contract/ids";
import type { NavItem } from "./command-menu";
import { Dashboard } from "./dashboard";

const LINKS: NavItem[] = [
  { title: "Overview", href: "/portal", icon: ChartColumn },
  { title: "Endpoints", href: "/portal/endpoints", icon: Webhook },
  { title: "Deliveries", href: "/portal/deliveries", icon: Send },
  { title: "Dead letters", href: "/portal/dead-letters", icon: Inbox },
  { title: "Events", href: "/portal/events", icon: Zap },
  { title: "Event types", href: "/portal/event-types", icon: Shapes },
  { title: "Notices", href: "/portal/notices", icon: Bell },
  { title: "Settings", href: "/portal/settings", icon: Settings },
];

function search(typed: string): NavItem[] {
  if (idPattern("dlv").test(typed))
    return [{ title: "Open this delivery", href: `/portal/deliveries?open=${typed}`, icon: Send }];
  if (idPattern("evt").test(typed))
    return [{ title: "Open this event", href: `/portal/events?open=${typed}`, icon: Zap }];
  if (idPattern("ep").test(typed))
    return [{ title: "Open this endpoint", href: `/portal/endpoints/${typed}`, icon: Webhook }];
  return [
    {
      title: `Search events for “${typed}”`,
      href: `/portal/events?q=${encodeURIComponent(typed)}`,
      icon: Search,
    },
  ];
}

export function PortalShell({ children }: { children: ReactNode }) {
  return (
    <SessionGate area="/portal">
      <Dashboard links={LINKS} search={search}>
        {children}
      </Dashboard>
    </SessionGate>
  );
}
