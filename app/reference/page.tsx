export const metadata = { title: "API reference" };

export { Reference as default } from "@/components/api-reference/reference";
