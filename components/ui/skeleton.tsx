import { clsx } from "clsx";

export function Skeleton({ className }: { className: string }) {
  return <div className={clsx("rounded-md bg-fill motion-safe:animate-pulse", className)} />;
}
