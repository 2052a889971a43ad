import { ChevronDown, ChevronUp, type LucideIcon } from "lucide-react";
import { useRef, type KeyboardEvent, type ReactNode } from "react";
import { StaleDataAlert } from "@/components/patterns/stale-data";
import { IconButton } from "./button";
import { Modal, ModalCloseButton, ModalTitle } from "./dialog";

/** `previous` is undefined on the first row, and `next` on the last. */
export interface RowNavigation {
  previous?: () => void;
  next?: () => void;
}

export interface RowSheetProps {
  navigation?: RowNavigation;
  onClose(): void;
}

interface SheetProps extends RowSheetProps {
  title: ReactNode;
  /** A line below the title. */
  subtitle?: ReactNode;
  /** Buttons at the foot, the main one last. */
  actions?: ReactNode;
  children: ReactNode;
}

/** Controls in which the arrow keys already mean something. */
const USES_ARROWS = "input, textarea, select, pre, [role=menu], [aria-haspopup=menu]";

/** A row's details, beside its list. Render it only while it is open. */
export function Sheet({ title, subtitle, actions, navigation, onClose, children }: SheetProps) {
  const body = useRef<HTMLDivElement>(null);
  const stepOnArrow = (event: KeyboardEvent) => {
    const target = event.target as Element;
    if (!navigation || target.closest("[data-modal]") !== event.currentTarget || target.closest(USES_ARROWS))
      return;
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    navigation[event.key === "ArrowUp" ? "previous" : "next"]?.();
  };
  return (
    <Modal
      onClose={onClose}
      onKeyDown={stepOnArrow}
      onOpenAutoFocus={(event) => {
        event.preventDefault();
        // With the body focused, Page Down and the space bar scroll the sheet.
        body.current?.focus();
      }}
      className="inset-0 ml-auto overflow-hidden motion-safe:animate-slide sm:inset-2 sm:max-w-2xl sm:rounded-xl sm:border"
    >
      <div className="flex items-start gap-1 border-b py-3.5 pr-3 pl-4 sm:pl-6">
        <div className="min-w-0 flex-1">
          <ModalTitle className="flex min-h-8 flex-wrap items-center gap-x-2.5 text-base font-semibold tracking-tight wrap-anywhere">
            {title}
          </ModalTitle>
          {subtitle && <div className="text-compact text-muted">{subtitle}</div>}
        </div>
        {navigation && (
          <>
            <StepButton label="Previous" shortcut="ArrowUp" step={navigation.previous} icon={ChevronUp} />
            <StepButton label="Next" shortcut="ArrowDown" step={navigation.next} icon={ChevronDown} />
          </>
        )}
        <ModalCloseButton />
      </div>
      <div
        ref={body}
        tabIndex={-1}
        className="flex-1 space-y-6 overflow-y-auto overscroll-contain outline-none p-4 sm:p-6"
      >
        <StaleDataAlert top="top-0" />
        {children}
      </div>
      <div className="flex flex-wrap justify-end gap-2 border-t bg-surface px-4 py-3 empty:hidden sm:px-6">
        {actions}
      </div>
    </Modal>
  );
}

function StepButton(props: { label: string; shortcut: string; step?: () => void; icon: LucideIcon }) {
  return (
    <IconButton
      icon={props.icon}
      label={props.label}
      aria-keyshortcuts={props.shortcut}
      aria-disabled={!props.step}
      data-repeatable
      onClick={props.step}
      className="aria-disabled:pointer-events-none aria-disabled:opacity-40"
    />
  );
}
