import type { Metadata } from "next";

export const metadata: Metadata = { title: "SLA report" };

export { SlaPage as default } from "@/components/stats/sla-page";
