"use client";

import { CircleAlert, CircleCheck, Info, X } from "lucide-react";
import { useEffect, useState } from "react";
import { Button, IconButton } from "./button";
import { errorText } from "./error-text";

interface Toast {
  tone: keyof typeof ICONS;
  message: string;
  action?: { label: string; run(): void };
}

const ICONS = {
  success: <CircleCheck className="size-4 shrink-0 text-success" />,
  error: <CircleAlert className="size-4 shrink-0 text-danger" />,
  offer: <Info className="size-4 shrink-0 text-muted" />,
};

const SUCCESS_SHOWN_MS = 5000;

let show: (toast: Toast) => void = () => {};

export const toast = {
  success: (message: string) => show({ tone: "success", message }),
  /** Stays until it is dismissed, or the next toast takes its place. */
  error: (error: Error) => show({ tone: "error", message: errorText(error) }),
  /** Has a button, and stays like an error. */
  offer: (message: string, action: NonNullable<Toast["action"]>) => show({ tone: "offer", message, action }),
};

export function Toaster() {
  const [current, setCurrent] = useState<Toast>();
  useEffect(() => void (show = setCurrent), []);
  useEffect(() => {
    if (current?.tone !== "success") return;
    const timer = setTimeout(() => setCurrent(undefined), SUCCESS_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [current]);

  return (
    <div
      aria-live="polite"
      className="pointer-events-none fixed inset-x-4 bottom-20 z-60 flex justify-center"
    >
      {current && (
        <div
          key={current.message}
          className="pointer-events-auto flex max-w-md items-center gap-2.5 rounded-lg border bg-raised py-1.5 pr-1.5 pl-3.5 text-compact font-medium shadow-lg motion-safe:animate-rise"
        >
          {ICONS[current.tone]}
          <p className="py-1 wrap-anywhere">{current.message}</p>
          {current.action && <Button onClick={current.action.run}>{current.action.label}</Button>}
          <IconButton icon={X} label="Dismiss" onClick={() => setCurrent(undefined)} />
        </div>
      )}
    </div>
  );
}
