import { clsx } from "clsx";
import { CircleAlert, CircleCheck, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./badge";

const STYLES: Record<Tone, [LucideIcon, string]> = {
  neutral: [Info, "bg-surface text-muted"],
  accent: [Info, "border-accent/20 bg-accent-soft/60 text-accent"],
  success: [CircleCheck, "border-success/20 bg-success-soft/60 text-success"],
  warning: [TriangleAlert, "border-warning/25 bg-warning-soft/60 text-warning"],
  danger: [CircleAlert, "border-danger/20 bg-danger-soft/60 text-danger"],
};

interface AlertProps {
  tone: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  /** "alert" for what has just gone wrong. */
  role?: "alert" | "status";
  actions?: ReactNode;
  children?: ReactNode;
}

export function Alert({ tone, icon, title, role, actions, children }: AlertProps) {
  const [defaultIcon, colors] = STYLES[tone];
  const Icon = icon ?? defaultIcon;
  return (
    <div role={role} className={clsx("flex gap-3 rounded-lg border px-3.5 py-3", colors)}>
      <Icon className="mt-0.5 size-4 shrink-0" />
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4 gap-y-2 text-ink">
        <div className="min-w-0 flex-1 basis-64 space-y-0.5 wrap-anywhere">
          {title && <p className="font-medium">{title}</p>}
          {children && <div className="space-y-1 text-compact">{children}</div>}
        </div>
        {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
      </div>
    </div>
  );
}
