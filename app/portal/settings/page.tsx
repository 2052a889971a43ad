export const metadata = { title: "Settings" };

export { TenantSettings as default } from "@/components/shell/settings-pages";
