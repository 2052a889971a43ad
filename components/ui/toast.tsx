"use client";

import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "./button";

interface Toast {
  failed: boolean;
  message: string;
}

const SUCCESS_SHOWN_MS = 5000;

let show: (toast: Toast) => void = () => {};

export const toast = {
  success: (message: string) => show({ failed: false, message }),
  /** Stays until it is dismissed, or the next toast takes its place. */
  error: (error: Error) => show({ failed: true, message: error.message }),
};

export function Toaster() {
  const [current, setCurrent] = useState<Toast>();
  useEffect(() => void (show = setCurrent), []);
  useEffect(() => {
    if (!current || current.failed) return;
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
          {current.failed ? (
            <CircleAlert className="size-4 shrink-0 text-danger" />
          ) : (
            <CircleCheck className="size-4 shrink-0 text-success" />
          )}
          <p className="py-1 wrap-anywhere">{current.message}</p>
          <IconButton icon={X} label="Dismiss" onClick={() => setCurrent(undefined)} />
        </div>
      )}
    </div>
  );
}
