export const metadata = { title: "Usage" };

export { UsagePage as default } from "@/components/usage/usage-page";
