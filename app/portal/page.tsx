import type { Metadata } from "next";

export const metadata: Metadata = { title: "Overview" };

export { OverviewPage as default } from "@/components/stats/overview/overview-page";
