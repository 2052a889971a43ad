export const metadata = { title: "Webhook docs" };

export { CustomerDocsPage as default } from "@/components/customer-docs/docs-page";
