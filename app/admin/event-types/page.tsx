export const metadata = { title: "Event types" };

export { AdminEventTypesPage as default } from "@/components/event-types/admin-event-types-page";
