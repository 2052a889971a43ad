export { EventTypesPage as default } from "@/components/event-types/event-types-page";

export const metadata = { title: "Event types" };
