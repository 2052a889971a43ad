import { Compass } from "lucide-react";
import Link from "next/link";
import { PageMessage } from "@/components/patterns/page-message";
import { buttonClass } from "@/components/ui/button";

export const metadata = { title: "Page not found" };

export default function NotFound() {
  return (
    <PageMessage icon={Compass} title="Page not found" detail="Check the URL. API routes start with /v1.">
      <div className="flex flex-wrap justify-center gap-2">
        <Link href="/portal" prefetch={false} className={buttonClass("primary")}>
          Open the portal
        </Link>
        <Link href="/reference" className={buttonClass("secondary")}>
          Open the API reference
        </Link>
      </div>
    </PageMessage>
  );
}
