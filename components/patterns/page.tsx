import { ChevronLeft } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { StaleDataAlert } from "./stale-data";

interface PageProps {
  title: ReactNode;
  description?: ReactNode;
  /** The list that this page is an item of. */
  parent?: { title: string; href: string };
  actions?: ReactNode;
  children: ReactNode;
}

/** A page's heading, and even gaps between its sections. */
export function Page({ title, description, parent, actions, children }: PageProps) {
  return (
    <div className="space-y-5 pt-6 pb-16 lg:pt-8">
      <StaleDataAlert />
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
        <div className="min-w-0 flex-1 basis-72">
          {parent && (
            <Link
              href={parent.href}
              className="mb-2 -ml-1 inline-flex items-center gap-0.5 rounded text-compact font-medium text-muted hover:text-ink"
            >
              <ChevronLeft className="size-4" />
              {parent.title}
            </Link>
          )}
          <h1 className="flex flex-wrap items-center gap-x-3 text-xl font-semibold tracking-tight wrap-anywhere">
            {title}
          </h1>
          {description && <div className="mt-1 wrap-anywhere text-muted">{description}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  );
}
