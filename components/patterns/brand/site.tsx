"use client";

import { createContext, use, type ReactNode } from "react";
import type { Site } from "@/lib/contract/site";

const SiteContext = createContext<Site | undefined>(undefined);

export const useSite = () => use(SiteContext)!;

export function SiteProvider({ site, children }: { site: Site; children: ReactNode }) {
  return <SiteContext value={site}>{children}</SiteContext>;
}
