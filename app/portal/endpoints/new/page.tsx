export { NewEndpointPage as default } from "@/components/endpoints/new-endpoint-page";

export const metadata = { title: "Add an endpoint" };
