import type { Metadata } from "next";

export const metadata: Metadata = { title: "Event types" };

export { CataloguePage as default } from "@/components/catalogue/catalogue-page";
