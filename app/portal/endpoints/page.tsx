export { EndpointsPage as default } from "@/components/endpoints/endpoints-page";

export const metadata = { title: "Endpoints" };
