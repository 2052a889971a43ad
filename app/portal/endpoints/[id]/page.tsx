import { EndpointPage } from "@/components/endpoints/endpoint-page";

export const metadata = { title: "Endpoint" };

export default async function Page({ params }: { params: Promise<{ id: string }> }) {
  return <EndpointPage id={(await params).id} />;
}
