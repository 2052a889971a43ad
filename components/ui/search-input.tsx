import { Search } from "lucide-react";
import { useEffect, useRef } from "react";

interface SearchInputProps {
  label: string;
  value: string;
  onChange(value: string): void;
}

/** The slash key focuses this input from anywhere on the page. */
export function SearchInput({ label, value, onChange }: SearchInputProps) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      if (event.key !== "/" || (event.target as Element).matches(":read-write")) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);

  return (
    <div className="relative flex items-center">
      <Search className="pointer-events-none absolute left-2.5 size-4 text-muted" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className="h-9 w-full rounded-md border border-line-strong bg-canvas pr-2 pl-8 text-base shadow-xs -outline-offset-1 placeholder:text-muted lg:text-sm"
      />
      {!value && (
        <kbd
          aria-hidden
          className="pointer-events-none absolute right-2 rounded border px-1.5 text-2xs text-muted max-lg:hidden"
        >
          /
        </kbd>
      )}
    </div>
  );
}
