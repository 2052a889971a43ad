import { clsx } from "clsx";
import type { ReactNode } from "react";

export const CARD = "min-w-0 rounded-xl border bg-canvas shadow-card";

interface CardProps {
  title?: string;
  description?: ReactNode;
  /** Beside the title. */
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, className, children, ...heading }: CardProps) {
  return (
    <section className={clsx(CARD, "space-y-4 p-4 sm:p-5", className)}>
      {title && <SectionHeading title={title} {...heading} />}
      {children}
    </section>
  );
}

/** A card's heading, which can also stand above a table. */
export function SectionHeading({ title, description, actions }: Omit<CardProps, "children" | "className">) {
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <div className="min-w-0 flex-1 basis-48">
        <h2 className="font-semibold tracking-tight">{title}</h2>
        {description && <p className="mt-0.5 text-compact text-muted">{description}</p>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}
