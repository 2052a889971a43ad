import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";
import { confirmDiscard, EditScope, useEditScope } from "./unsaved-changes";

interface TabsProps<Value extends string> {
  label: string;
  /** Each tab's title, by its value. */
  tabs: Partial<Record<Value, ReactNode>>;
  value: Value;
  onChange(value: NoInfer<Value>): void;
  /** The content of the chosen tab. */
  children: ReactNode;
}

export function Tabs<Value extends string>({ label, tabs, value, onChange, children }: TabsProps<Value>) {
  const [scope, scopes] = useEditScope();
  return (
    <Radix.Root
      value={value}
      onValueChange={(selected) => confirmDiscard(() => onChange(selected as Value), { scope })}
      // After "Keep editing" the focus returns to the other tab, which must not select it again.
      activationMode="manual"
    >
      <Radix.List
        aria-label={label}
        className="flex gap-5 overflow-x-auto shadow-[inset_0_-1px_var(--color-line)]"
      >
        {Object.entries<ReactNode>(tabs).map(([tab, title]) => (
          <Radix.Trigger
            key={tab}
            value={tab}
            className="flex h-10 shrink-0 items-center gap-1.5 border-b-2 border-transparent text-compact font-medium text-muted -outline-offset-2 transition-colors hover:text-ink aria-selected:border-accent aria-selected:text-ink"
          >
            {title}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} tabIndex={-1} className="space-y-5 pt-5 outline-none">
        <EditScope value={scopes}>{children}</EditScope>
      </Radix.Content>
    </Radix.Root>
  );
}
