import { CloudAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { errorText } from "@/components/ui/error-text";

export interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  detail: ReactNode;
  /** The next step. */
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, detail, children }: EmptyStateProps) {
  return (
    <div className="flex flex-col items-center px-6 py-14 text-center">
      <Icon className="box-content size-5 rounded-xl border bg-surface p-3 text-muted shadow-card" />
      <p className="mt-4 font-semibold">{title}</p>
      <p className="mt-1 max-w-md text-compact text-balance wrap-anywhere text-muted">{detail}</p>
      {children && <div className="mt-5 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

export function ErrorState({ error, retry }: { error: Error; retry(): unknown }) {
  return (
    <div role="alert">
      <EmptyState icon={CloudAlert} title="The data could not be loaded" detail={errorText(error)}>
        <Button onClick={() => retry()}>Try again</Button>
      </EmptyState>
    </div>
  );
}
