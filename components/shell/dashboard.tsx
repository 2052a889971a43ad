import { BookOpen, BookText } from "lucide-react";
import Link from "next/link";
import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useMe } from "@/components/auth/session";
import { AppShell } from "@/components/patterns/app-shell";
import { AccountMenu } from "./account-menu";
import { CommandMenu, type NavItem } from "./command-menu";

interface DashboardProps {
  /** The first is the home page. */
  links: NavItem[];
  /** Extra command menu results for the typed text. */
  search(typed: string): NavItem[];
  children: ReactNode;
}

const LINK =
  "flex h-10 shrink-0 items-center gap-2.5 rounded-md px-2.5 font-medium text-muted transition-colors hover:bg-fill hover:text-ink lg:h-8 lg:text-compact [&>svg]:size-4";

export function Dashboard({ links, search, children }: DashboardProps) {
  const { tenant } = useMe();
  const title = tenant?.name ?? "Admin";
  const path = usePathname();
  const current = links.findLast(({ href }) => `${path}/`.startsWith(`${href}/`));
  const sidebar = (
    <nav
      aria-label="Main"
      className="flex h-full flex-col gap-0.5 overflow-y-auto p-3 no-header:max-lg:flex-row no-header:max-lg:p-2"
    >
      <p className="truncate px-2.5 py-2 font-semibold sm:hidden no-header:hidden">{title}</p>
      {links.map((link) => (
        <Link
          key={link.href}
          href={link.href}
          prefetch={false}
          aria-current={link === current ? "page" : undefined}
          className={`${LINK} aria-[current]:bg-accent-soft aria-[current]:text-accent`}
        >
          <link.icon />
          {link.title}
        </Link>
      ))}
      <a href="/docs" target="_blank" className={`${LINK} mt-auto`}>
        <BookText />
        Webhook docs
      </a>
      <a href={tenant ? "/reference?audience=tenant" : "/reference"} target="_blank" className={LINK}>
        <BookOpen />
        API reference
      </a>
    </nav>
  );
  const actions = (
    <>
      <CommandMenu links={links} search={search} />
      <AccountMenu />
    </>
  );
  return (
    <AppShell narrow title={title} actions={actions} sidebar={sidebar}>
      {children}
    </AppShell>
  );
}
