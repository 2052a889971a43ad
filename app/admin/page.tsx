export const metadata = { title: "Tenants" };

export { TenantsPage as default } from "@/components/tenants/tenants-page";
