export const metadata = { title: "Deliveries" };

export { DeliveriesPage as default } from "@/components/deliveries/deliveries-page";
