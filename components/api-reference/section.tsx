import { Link2 } from "lucide-react";
import type { ReactNode } from "react";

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
          <a href={`#${id}`} className="group inline-flex items-center gap-2 rounded-sm">
            {title}
            <Link2 className="size-4 text-muted opacity-0 group-hover:opacity-100 group-focus-visible:opacity-100" />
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
