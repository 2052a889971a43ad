export const metadata = { title: "Settings" };

export { TenantSettings as default } from "@/components/settings/pages";
