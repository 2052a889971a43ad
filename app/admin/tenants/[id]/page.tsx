import { TenantPage } from "@/components/tenants/tenant-page";

export const metadata = { title: "Tenant" };

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <TenantPage id={decodeURIComponent((await params).id)} />;
}
