export const metadata = { title: "Incidents" };

export { IncidentsPage as default } from "@/components/incidents/incidents-page";
