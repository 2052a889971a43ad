import { clsx } from "clsx";
import type { ComponentProps } from "react";

const VARIANTS = {
  primary: "bg-brand px-3 text-on-brand shadow-xs hover:bg-brand-hover",
  secondary: "border border-line-strong bg-canvas px-3 shadow-xs hover:bg-fill",
  icon: "w-8 text-muted hover:bg-fill hover:text-ink",
};

type Variant = keyof typeof VARIANTS;

/** For a link that looks like a button. */
export const buttonClass = (variant: Variant) =>
  clsx(
    "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors [&>svg]:size-4",
    VARIANTS[variant],
  );

export function Button({ variant, className, ...props }: ComponentProps<"button"> & { variant: Variant }) {
  return <button type="button" className={clsx(buttonClass(variant), className)} {...props} />;
}
