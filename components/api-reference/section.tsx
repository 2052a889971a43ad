import { Link2 } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { Skeleton } from "@/components/ui/skeleton";

const HEADING_SIZES = { h1: "text-3xl", h2: "text-2xl", h3: "text-lg" };

interface SectionProps {
  id: string;
  title: string;
  heading: keyof typeof HEADING_SIZES;
  examples: ReactNode;
  /** Shown under the title, and before the examples on a narrow screen. */
  lead: ReactNode;
  children?: ReactNode;
}

export function Section({ id, title, heading: Heading, examples, lead, children }: SectionProps) {
  return (
    <section
      id={id}
      className="grid grid-cols-1 gap-x-12 border-b py-10 xl:grid-cols-2 xl:grid-rows-[auto_1fr] xl:py-14"
    >
      <div className="space-y-3">
        <Heading className={`font-semibold tracking-tight ${HEADING_SIZES[Heading]}`}>
          <a href={`#${id}`} className="group inline-flex items-center gap-2 rounded-sm wrap-anywhere">
            {title}
            <Link2 className="size-4 shrink-0 text-muted opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100" />
          </a>
        </Heading>
        {lead}
      </div>
      <div className="row-span-2 max-xl:mt-6">
        <div className="sticky top-20 space-y-4">{examples}</div>
      </div>
      <div>{children}</div>
    </section>
  );
}

export function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="mt-7">
      <h4 className="border-b pb-2 font-semibold">{title}</h4>
      {children}
    </div>
  );
}

/** Wraps sections that load after the page, since the browser looked for the URL's fragment before they existed. */
export function Sections({ children }: { children: ReactNode }) {
  useEffect(() => {
    if (location.hash) location.replace(location.hash);
  }, []);
  return children;
}

export function SectionGroup({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div>
      <h2 className="border-b pt-16 pb-4 text-2xl font-semibold tracking-tight">{title}</h2>
      {children}
    </div>
  );
}

export function SectionsSkeleton({ label }: { label: string }) {
  return (
    <div role="status" aria-label={label} className="grid gap-12 py-10 xl:grid-cols-2 xl:py-14">
      <div className="space-y-4">
        <Skeleton className="h-9 w-56" />
        <Skeleton className="h-4" />
        <Skeleton className="h-4" />
        <Skeleton className="h-4 w-2/3" />
      </div>
      <Skeleton className="h-36" />
    </div>
  );
}
