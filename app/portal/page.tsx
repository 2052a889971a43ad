export const metadata = { title: "Overview" };

export { OverviewPage as default } from "@/components/stats/overview/overview-page";
