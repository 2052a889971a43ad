import { clsx } from "clsx";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { IconButton } from "./button";

export const FLOATING_PANEL =
  "z-50 max-w-[calc(100vw-1rem)] rounded-lg border bg-raised shadow-lg outline-none motion-safe:animate-fade";

export const MENU_ROW =
  "flex min-h-8 cursor-pointer items-center gap-2 rounded-md px-2 py-1.5 text-compact outline-none select-none data-highlighted:bg-fill data-[selected=true]:bg-fill [&>svg]:size-4 [&>svg]:shrink-0";

/** `trigger` is a button, or the label for a button with three dots. */
export function Menu({ trigger, children }: { trigger: ReactElement | string; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        {typeof trigger === "string" ? <IconButton icon={Ellipsis} label={trigger} /> : trigger}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className={clsx(FLOATING_PANEL, "min-w-44 p-1")}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, onSelect, children }: MenuItemProps) {
  return (
    <DropdownMenu.Item onSelect={onSelect} className={clsx(MENU_ROW, danger && "text-danger")}>
      {Icon && <Icon className={clsx(!danger && "text-muted")} />}
      {children}
    </DropdownMenu.Item>
  );
}

export const MenuSeparator = () => <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
