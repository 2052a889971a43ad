import { clsx } from "clsx";
import type { ReactNode } from "react";

/** Keeps a control that takes the focus from ending up behind the bar. */
export const ACTION_BAR_SCROLL_MARGIN = "**:scroll-mb-20";

/** The buttons below a long form. While `pinned`, they stay in view. */
export function ActionBar({ pinned, children }: { pinned: boolean; children: ReactNode }) {
  return (
    <div
      className={clsx(
        "flex items-center justify-end gap-2",
        pinned && "sticky bottom-0 border-t bg-canvas py-3",
      )}
    >
      {children}
    </div>
  );
}
