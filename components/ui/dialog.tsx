import { clsx } from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { useState, type ComponentProps, type ReactNode } from "react";
import { IconButton } from "./button";
import { confirmDiscard, EditScope, useEditScope } from "./unsaved-changes";

type ModalProps = ComponentProps<typeof Radix.Content> & {
  /** Escape and a click outside do not close it. */
  persistent?: boolean | undefined;
  onClose(): void;
};

/** What dialogs, sheets and the command menu share. It is open for as long as it is rendered. */
export function Modal({ persistent, onClose, className, children, ...props }: ModalProps) {
  const [scope, scopes] = useEditScope();
  const dismiss = () => confirmDiscard(onClose, { scope });
  const [opener] = useState(focusedControl);
  return (
    <Radix.Root open onOpenChange={dismiss}>
      <Radix.Portal>
        {/* Radix's own overlay injects a style tag, which the content security policy blocks. */}
        <div
          onClick={persistent ? undefined : dismiss}
          className="pointer-events-auto fixed inset-0 z-40 overflow-auto overscroll-contain bg-scrim motion-safe:animate-fade"
        />
        <Radix.Content
          aria-describedby={undefined}
          data-modal
          onPointerDownOutside={(event) => event.preventDefault()}
          onEscapeKeyDown={(event) => persistent && event.preventDefault()}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            opener?.focus();
          }}
          className={clsx("fixed z-40 flex flex-col bg-canvas shadow-2xl outline-none", className)}
          {...props}
        >
          <EditScope value={scopes}>{children}</EditScope>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A menu's item is gone by the time that its dialog closes, so the menu's button stands in for it. */
function focusedControl(): HTMLElement | null {
  const menuButtonId = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButtonId
    ? document.getElementById(menuButtonId)
    : (document.activeElement as HTMLElement | null);
}

export const ModalTitle = Radix.Title;

export function ModalCloseButton({ className }: { className?: string }) {
  return (
    <Radix.Close asChild>
      <IconButton icon={X} label="Close" className={className} />
    </Radix.Close>
  );
}

export const CENTERED_MODAL =
  "inset-x-3 top-[min(12dvh,7rem)] mx-auto max-h-[80dvh] rounded-xl border motion-safe:animate-rise";

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  /** For content that cannot be shown again. Only its buttons close the dialog. */
  persistent?: boolean;
  onClose(): void;
  /** Ends with <DialogActions>. */
  children: ReactNode;
}

/** Render it only while it is open: `{adding && <Dialog onClose={() => setAdding(false)} ... />}`. */
export function Dialog({ title, description, wide, persistent, onClose, children }: DialogProps) {
  return (
    <Modal
      persistent={persistent}
      onClose={onClose}
      className={clsx(CENTERED_MODAL, wide ? "max-w-2xl" : "max-w-lg")}
    >
      <div className="px-5 pt-5 pr-12 pb-3">
        <ModalTitle className="text-base font-semibold tracking-tight wrap-anywhere">{title}</ModalTitle>
        {description && <div className="mt-1 wrap-anywhere text-muted">{description}</div>}
      </div>
      <div className="space-y-4 overflow-y-auto overscroll-contain p-5 pt-2">{children}</div>
      <ModalCloseButton className="absolute top-4 right-3" />
    </Modal>
  );
}

/** The main action goes last. */
export function DialogActions({ children }: { children: ReactNode }) {
  return <div className="flex flex-wrap justify-end gap-2 pt-1">{children}</div>;
}
