export const metadata = { title: "Notices" };

export { NoticesPage as default } from "@/components/notices/notices-page";
