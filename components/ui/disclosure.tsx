import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";

interface DisclosureProps {
  summary: ReactNode;
  defaultOpen?: boolean;
  children: ReactNode;
}

/** Its content stays mounted, so a collapsed field is still submitted, and a form can expand the section to show an error. */
export function Disclosure({ summary, defaultOpen, children }: DisclosureProps) {
  return (
    <details open={defaultOpen} className="rounded-lg border bg-canvas">
      <summary className="flex min-h-10 items-center gap-2 rounded-lg px-3 py-2 text-compact font-medium -outline-offset-1 hover:bg-surface">
        <ChevronRight className="size-4 shrink-0 text-muted transition-transform [[open]>summary>&]:rotate-90" />
        {summary}
      </summary>
      <div className="space-y-4 border-t p-3 sm:p-4">{children}</div>
    </details>
  );
}
