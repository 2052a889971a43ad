export const metadata = { title: "SLA report" };

export { SlaPage as default } from "@/components/stats/sla-page";
