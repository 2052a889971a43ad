"use client";

import { useSite } from "./site";

export function Logo() {
  const { name, logoUrl } = useSite();
  return (
    <span className="inline-flex min-w-0 items-center gap-2 text-base font-semibold tracking-tight">
      {logoUrl ? (
        <img src={logoUrl} alt="" className="size-7 shrink-0 rounded-md object-contain" />
      ) : (
        <Mark />
      )}
      <span className="truncate max-sm:group-has-data-link-notice/header:sr-only">{name}</span>
    </span>
  );
}

function Mark() {
  return (
    <svg viewBox="0 0 32 32" aria-hidden className="size-7 shrink-0">
      <rect width="32" height="32" rx="8" className="fill-brand" />
      <g
        fill="none"
        strokeWidth="2.5"
        strokeLinecap="round"
        strokeLinejoin="round"
        className="stroke-on-brand"
      >
        <circle cx="20.5" cy="8.5" r="2.5" />
        <path d="M20.5 11v9a5.5 5.5 0 0 1-11 0v-4.5l3.5 3" />
      </g>
    </svg>
  );
}
