export const metadata = { title: "Dead letters" };

export { DeadLettersPage as default } from "@/components/dead-letters/dead-letters-page";
