import { useEffect, useRef, useState, type FormEvent } from "react";
import { SearchInput } from "@/components/ui/search-input";
import { MethodBadge } from "./method-badge";
import { useCurrentSection } from "./use-current-section";

interface SectionLink {
  id: string;
  title: string;
  method?: string;
}

export interface LinkGroup {
  title: string;
  links: SectionLink[];
}

interface NavigationProps {
  label: string;
  searchLabel: string;
  /** What to try when a search finds nothing. */
  hint: string;
  find(query: string): LinkGroup[];
}

export function Navigation({ label, searchLabel, hint, find }: NavigationProps) {
  const [query, setQuery] = useState("");
  const current = useCurrentSection();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Not scrollIntoView, which would also move the starting point for Tab navigation.
    const link = list.current!.querySelector<HTMLElement>("[aria-current]");
    const { scrollTop, clientHeight } = list.current!;
    if (
      link &&
      (link.offsetTop < scrollTop || link.offsetTop + link.offsetHeight > scrollTop + clientHeight)
    ) {
      list.current!.scrollTop = link.offsetTop - clientHeight / 2;
    }
  }, [current]);

  const found = find(query).filter(({ links }) => links.length > 0);
  const openFirst = (event: FormEvent) => {
    event.preventDefault();
    list.current!.querySelector("a")?.click();
  };
  const link = ({ id, title, method }: SectionLink) => (
    <li key={id}>
      <a
        href={`#${id}`}
        aria-current={id === current ? "location" : undefined}
        className="flex items-center justify-between gap-2 rounded-md px-2 py-1.5 text-compact wrap-anywhere text-muted -outline-offset-2 hover:bg-fill hover:text-ink aria-[current]:bg-accent-soft aria-[current]:text-accent"
      >
        {title}
        {method && <MethodBadge method={method} />}
      </a>
    </li>
  );

  return (
    <nav aria-label={label} className="flex h-full flex-col">
      <form role="search" onSubmit={openFirst} className="p-4 pb-2">
        <SearchInput label={searchLabel} value={query} onChange={setQuery} />
      </form>
      <div ref={list} className="relative grow overflow-y-auto overscroll-contain px-3 pb-6">
        {found.map(({ title, links }) => (
          <div key={title}>
            <p className="mt-4 mb-1 px-2 text-xs font-semibold">{title}</p>
            <ul aria-label={title}>{links.map(link)}</ul>
          </div>
        ))}
        <p role="status" className="px-2 pt-4 leading-6 wrap-anywhere text-muted">
          {found.length === 0 && `No results for “${query}”. ${hint}`}
        </p>
      </div>
    </nav>
  );
}
