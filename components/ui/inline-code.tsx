import type { ReactNode } from "react";

export function InlineCode({ children }: { children: ReactNode }) {
  return <code className="rounded bg-fill px-1 py-px text-[0.875em] wrap-anywhere text-ink">{children}</code>;
}
