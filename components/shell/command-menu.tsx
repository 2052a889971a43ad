import { Command } from "cmdk";
import { CornerDownLeft, Search, type LucideIcon } from "lucide-react";
import { useRouter } from "next/navigation";
import { useEffect, useState } from "react";
import { CENTERED_MODAL, Modal, ModalTitle } from "@/components/ui/dialog";
import { confirmDiscard } from "@/components/ui/unsaved-changes";
import { MENU_ROW } from "@/components/ui/menu";

export interface NavItem {
  title: string;
  href: string;
  icon: LucideIcon;
}

interface CommandMenuProps {
  links: NavItem[];
  search(typed: string): NavItem[];
}

export function CommandMenu(props: CommandMenuProps) {
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const toggleOnShortcut = (event: KeyboardEvent) => {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setOpen((wasOpen) => !wasOpen);
    };
    addEventListener("keydown", toggleOnShortcut);
    return () => removeEventListener("keydown", toggleOnShortcut);
  }, []);

  return (
    <>
      <button
        type="button"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setOpen(true)}
        className="flex h-8 shrink-0 items-center gap-2 rounded-md px-2 text-compact text-muted transition-colors hover:text-ink md:w-60 md:border md:bg-surface"
      >
        <Search className="size-4" />
        <span className="max-md:sr-only">Go to…</span>
        <kbd aria-hidden className="ml-auto rounded border bg-canvas px-1 font-sans text-2xs max-md:hidden">
          {navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl"} K
        </kbd>
      </button>
      {open && <Palette {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Palette({ links, search, onClose }: CommandMenuProps & { onClose(): void }) {
  const router = useRouter();
  const [text, setText] = useState("");
  const typed = text.trim();
  const pages = links.filter(({ title }) => title.toLowerCase().includes(typed.toLowerCase()));
  const goTo = (href: string) => {
    onClose();
    confirmDiscard(() => router.push(href));
  };
  return (
    <Modal onClose={onClose} className={`${CENTERED_MODAL} max-w-xl`}>
      <ModalTitle className="sr-only">Go to</ModalTitle>
      <Command
        label="Page name, ID or search text"
        shouldFilter={false}
        vimBindings={false}
        loop
        className="flex min-h-0 flex-col"
      >
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="size-4 text-muted" />
          <Command.Input
            value={text}
            onValueChange={setText}
            placeholder="Type a page name or paste an ID"
            className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-muted sm:text-sm"
          />
        </div>
        <Command.List className="overflow-y-auto p-2">
          {[...pages, ...(typed ? search(typed) : [])].map(({ title, href, icon: Icon }) => (
            <Command.Item
              key={href}
              value={href}
              onSelect={() => goTo(href)}
              className={`${MENU_ROW} group h-9`}
            >
              <Icon className="text-muted" />
              <span className="flex-1 truncate">{title}</span>
              <CornerDownLeft className="invisible text-muted group-data-[selected=true]:visible" />
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Modal>
  );
}
