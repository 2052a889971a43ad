import type { Metadata } from "next";

export const metadata: Metadata = { title: "Dead letters" };

export { DeadLettersPage as default } from "@/components/dead-letters/dead-letters-page";
