export const metadata = { title: "System" };

export { SystemPage as default } from "@/components/stats/system-page";
