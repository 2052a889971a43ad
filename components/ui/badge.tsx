import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const TONES = {
  neutral: "bg-fill text-muted",
  accent: "bg-accent-soft text-accent",
  success: "bg-success-soft text-success",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
};

export type Tone = keyof typeof TONES;

type BadgeProps = ComponentProps<"span"> & { tone?: Tone; icon?: LucideIcon };

export function Badge({ tone = "neutral", icon: Icon, className, children, ...props }: BadgeProps) {
  return (
    <span
      className={clsx(
        "inline-flex shrink-0 items-center justify-center gap-1 rounded-md px-1.5 py-0.5 align-middle text-xs font-medium tracking-normal whitespace-nowrap [&>svg]:size-3",
        TONES[tone],
        className,
      )}
      {...props}
    >
      {Icon && <Icon strokeWidth={2.5} />}
      {children}
    </span>
  );
}
