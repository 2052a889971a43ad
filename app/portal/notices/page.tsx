import type { Metadata } from "next";

export const metadata: Metadata = { title: "Notices" };

export { NoticesPage as default } from "@/components/notices/notices-page";
