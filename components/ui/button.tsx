import { clsx } from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const VARIANTS = {
  primary: "bg-brand px-3 text-on-brand shadow-xs hover:bg-brand-hover",
  secondary: "border border-line-strong bg-canvas px-3 shadow-xs hover:bg-fill",
  danger: "bg-destructive px-3 text-on-brand shadow-xs hover:brightness-90",
  ghost: "px-2.5 text-muted hover:bg-fill hover:text-ink",
  icon: "w-8 text-muted hover:bg-fill hover:text-ink",
};

type Variant = keyof typeof VARIANTS;

/** For a link that looks like a button. */
export const buttonClass = (variant: Variant) =>
  clsx(
    "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md text-compact font-medium whitespace-nowrap transition-colors disabled:pointer-events-none disabled:opacity-50 [&>svg]:size-4",
    VARIANTS[variant],
  );

/** For a link in running text. */
export const linkClass =
  "rounded-xs text-accent underline decoration-accent/35 underline-offset-2 hover:decoration-accent";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: Variant;
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks. Unlike `disabled`, it keeps the focus. */
  pending?: boolean;
}

export function Button({
  variant = "secondary",
  icon: Icon,
  pending,
  className,
  children,
  onClick,
  ...props
}: ButtonProps) {
  return (
    <button
      type="button"
      aria-disabled={pending || undefined}
      onClick={pending ? (event) => event.preventDefault() : onClick}
      className={clsx(buttonClass(variant), pending && "cursor-progress [&>svg+svg]:hidden", className)}
      {...props}
    >
      {pending && <LoaderCircle className="motion-safe:animate-spin" />}
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...props }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button variant="icon" aria-label={label} {...props} />;
}
