export const metadata = { title: "Sources" };

export { SourcesPage as default } from "@/components/sources/sources-page";
