import type { Metadata } from "next";

export const metadata: Metadata = { title: "Search" };

export { SearchPage as default } from "@/components/stats/search-page";
