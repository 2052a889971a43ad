import type { ReactNode } from "react";
import { Logo } from "@/components/patterns/brand/logo";

interface SignInCardProps {
  title: string;
  description?: ReactNode;
  footer?: ReactNode;
  children: ReactNode;
}

export function SignInCard({ title, description, footer, children }: SignInCardProps) {
  return (
    <main className="flex min-h-dvh flex-col items-center justify-center gap-6 bg-surface p-4 pb-[12dvh]">
      <Logo />
      <div className="w-full max-w-sm space-y-5 rounded-xl border bg-canvas p-6 shadow-xs sm:p-8">
        <div>
          <h1 className="text-lg font-semibold tracking-tight wrap-anywhere">{title}</h1>
          {description && <p className="mt-1 wrap-anywhere text-muted">{description}</p>}
        </div>
        {children}
      </div>
      {footer && <p className="max-w-xs text-center text-compact text-balance text-muted">{footer}</p>}
    </main>
  );
}
