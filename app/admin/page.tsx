import type { Metadata } from "next";

export const metadata: Metadata = { title: "Tenants" };

export { TenantsPage as default } from "@/components/tenants/tenants-page";
