import type { Metadata } from "next";

export const metadata: Metadata = { title: "Event types" };

export { AdminEventTypesPage as default } from "@/components/event-types/admin-event-types-page";
