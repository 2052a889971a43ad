export const metadata = { title: "Search" };

export { SearchPage as default } from "@/components/stats/search-page";
