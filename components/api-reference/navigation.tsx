import { useEffect, useRef, useState, type FormEvent, type ReactNode } from "react";
import { SearchInput } from "@/components/ui/search-input";
import { GUIDES } from "./guides";
import { MethodBadge } from "./method-badge";
import { search, type Group } from "./model/api";
import { useCurrentSection } from "./use-current-section";

export function Navigation({ groups }: { groups: Group[] }) {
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

  const guides = Object.entries(GUIDES).filter(([, title]) =>
    title.toLowerCase().includes(query.trim().toLowerCase()),
  );
  const found = search(groups, query);
  const openFirst = (event: FormEvent) => {
    event.preventDefault();
    list.current!.querySelector("a")?.click();
  };
  const link = (id: string, title: string, method?: string) => (
    <li key={id}>
      <a
        href={`#${id}`}
        aria-current={id === current ? "location" : undefined}
        className="flex items-center justify-between gap-2 rounded-md px-2 py-1.5 text-compact text-muted -outline-offset-2 hover:bg-fill hover:text-ink aria-[current]:bg-accent-soft aria-[current]:text-accent"
      >
        {title}
        {method && <MethodBadge method={method} />}
      </a>
    </li>
  );

  return (
    <nav aria-label="API reference" className="flex h-full flex-col">
      <form role="search" onSubmit={openFirst} className="p-4 pb-2">
        <SearchInput label="Search the API" value={query} onChange={setQuery} />
      </form>
      <div ref={list} className="relative grow overflow-y-auto overscroll-contain px-3 pb-6">
        {guides.length > 0 && (
          <LinkGroup title="Getting started">{guides.map(([id, title]) => link(id, title))}</LinkGroup>
        )}
        {found.map(({ id, title, routes }) => (
          <LinkGroup key={id} title={title}>
            {routes.map((route) => link(route.id, route.summary, route.method))}
          </LinkGroup>
        ))}
        <p role="status" className="px-2 pt-4 leading-6 wrap-anywhere text-muted">
          {guides.length + found.length === 0 &&
            `No results for “${query}”. Try a path, a method or a field name.`}
        </p>
      </div>
    </nav>
  );
}

function LinkGroup({ title, children }: { title: string; children: ReactNode }) {
  return (
    <>
      <p className="mt-4 mb-1 px-2 text-xs font-semibold">{title}</p>
      <ul aria-label={title}>{children}</ul>
    </>
  );
}
