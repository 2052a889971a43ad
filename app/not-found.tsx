import { Compass } from "lucide-react";
import type { Metadata } from "next";
import Link from "next/link";
import { PageMessage } from "@/components/patterns/page-message";
import { buttonClass } from "@/components/ui/button";

export const metadata: Metadata = { title: "Page not found" };

export default function NotFound() {
  return (
    <PageMessage
      icon={Compass}
      title="Page not found"
      detail="Check the address. Routes of the API start with /v1."
    >
      <Link href="/reference" className={buttonClass("primary")}>
        Open the API reference
      </Link>
    </PageMessage>
  );
}
