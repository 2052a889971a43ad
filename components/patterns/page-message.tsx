import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Logo } from "./brand/logo";

interface PageMessageProps {
  icon: LucideIcon;
  title: string;
  detail: string;
  /** What the user can do next. */
  children: ReactNode;
}

/** Takes the place of a whole page that cannot be shown. */
export function PageMessage({ icon: Icon, title, detail, children }: PageMessageProps) {
  return (
    <main className="flex min-h-dvh flex-col items-center justify-center gap-8 bg-surface p-6">
      <Logo />
      <div className="flex w-full max-w-md flex-col items-center rounded-xl border bg-canvas p-8 text-center shadow-xs">
        <Icon className="box-content size-5 rounded-full bg-fill p-3 text-muted" />
        <div role="alert" className="mt-4 mb-6">
          <h1 className="text-lg font-semibold tracking-tight">{title}</h1>
          <p className="mt-1 leading-6 text-balance text-muted">{detail}</p>
        </div>
        {children}
      </div>
    </main>
  );
}
