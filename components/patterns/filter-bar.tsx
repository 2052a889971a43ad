import { clsx } from "clsx";
import { Command } from "cmdk";
import { Check, CirclePlus, X } from "lucide-react";
import { Popover } from "radix-ui";
import { useEffect, useState, type MouseEvent, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { FLOATING_PANEL, MENU_ROW } from "@/components/ui/menu";

interface FilterBarProps {
  /** Pass only while a filter is set. */
  onClear?: (() => void) | false;
  /** Aligned to the right. */
  actions?: ReactNode;
  children: ReactNode;
}

/** A button that clears a filter disappears with the filter, so focus moves to the first button beside it. */
const keepingFocus = (clear: () => void) => (event: MouseEvent) => {
  event.currentTarget.parentElement!.querySelector("button")!.focus();
  clear();
};

export function FilterBar({ onClear, actions, children }: FilterBarProps) {
  return (
    <div role="group" aria-label="Filters" className="flex flex-wrap items-center gap-2">
      {children}
      {onClear && (
        <Button variant="ghost" onClick={keepingFocus(onClear)}>
          Clear all
        </Button>
      )}
      {actions && <div className="ml-auto flex items-center gap-2">{actions}</div>}
    </div>
  );
}

interface FilterChipProps {
  label: string;
  /** The label of the selected value. */
  selected: string | undefined;
  onClear(): void;
  children(close: () => void): ReactNode;
}

export function FilterChip({ label, selected, onClear, children }: FilterChipProps) {
  const [open, setOpen] = useState(false);
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <span
        className={clsx(
          "flex h-8 max-w-full items-center rounded-md border border-line-strong text-compact font-medium",
          selected ? "bg-canvas shadow-xs" : "border-dashed",
        )}
      >
        <Popover.Trigger className="flex h-full min-w-0 items-center gap-1.5 rounded-md px-2.5 whitespace-nowrap text-muted transition-colors hover:text-ink">
          {!selected && <CirclePlus className="size-3.5" />}
          {label}{" "}
          {selected && <span className="max-w-72 truncate border-l pl-1.5 text-accent">{selected}</span>}
        </Popover.Trigger>
        {selected && (
          <button
            type="button"
            aria-label={`Clear ${label.toLowerCase()}`}
            onClick={keepingFocus(onClear)}
            className="-ml-1.5 h-full rounded-md px-1.5 text-muted hover:text-ink"
          >
            <X className="size-3.5" />
          </button>
        )}
      </span>
      <Popover.Portal>
        <Popover.Content
          aria-label={label}
          align="start"
          sideOffset={6}
          collisionPadding={8}
          className={clsx(FLOATING_PANEL, "w-72")}
        >
          {children(() => setOpen(false))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}

interface ChoiceFilterProps {
  label: string;
  options: { value: string; label: string }[];
  value: string | undefined;
  /** Accepts any typed value, with the options as suggestions. */
  freeText?: boolean;
  /** For options that come from the server. Called with "" when the list opens, and then with what is typed. */
  onSearch?(typed: string): void;
  onChange(value: string | undefined): void;
}

export function ChoiceFilter(props: ChoiceFilterProps) {
  const { label, options, value, onChange } = props;
  const selected = options.find((option) => option.value === value)?.label ?? value;
  return (
    <FilterChip label={label} selected={selected} onClear={() => onChange(undefined)}>
      {(close) => (
        <Choices
          {...props}
          onChange={(choice) => {
            onChange(choice);
            close();
          }}
        />
      )}
    </FilterChip>
  );
}

function Choices({ label, options, value, freeText, onSearch, onChange }: ChoiceFilterProps) {
  const [search, setSearch] = useState("");
  const typed = search.trim();
  useEffect(() => onSearch?.(typed), [onSearch, typed]);
  const shown = options.filter((option) =>
    [option.label, onSearch && option.value].some((text) =>
      text?.toLowerCase().includes(typed.toLowerCase()),
    ),
  );
  if (freeText && typed && !shown.some((option) => option.value === typed)) {
    shown.push({ value: typed, label: `Use “${typed}”` });
  }
  return (
    <Command label={label} shouldFilter={false}>
      <Command.Input
        value={search}
        onValueChange={setSearch}
        placeholder={`${label}…`}
        className="h-10 w-full border-b px-3 text-base outline-none placeholder:text-muted sm:text-compact"
      />
      {shown.length === 0 && (
        <p className="p-3 text-compact text-muted">{freeText ? "Enter a value." : "No results."}</p>
      )}
      <Command.List className="max-h-72 overflow-y-auto has-[[role=option]]:p-1">
        {shown.map((option) => (
          <Command.Item
            key={option.value}
            value={option.value}
            onSelect={() => onChange(option.value)}
            className={MENU_ROW}
          >
            <span className="flex-1 truncate">{option.label}</span>
            {option.value === value && <Check className="text-accent" />}
          </Command.Item>
        ))}
      </Command.List>
    </Command>
  );
}
