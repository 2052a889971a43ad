export const metadata = { title: "Events" };

export { EventsPage as default } from "@/components/events/events-page";
