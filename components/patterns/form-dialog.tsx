import type { ComponentProps, ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Form, LockedWhileSaving, SubmitButton } from "./form";

interface FormDialogProps extends Omit<ComponentProps<typeof Dialog>, "children"> {
  /** The button's label, such as "Delete endpoint". */
  action: string;
  danger?: boolean;
  /** As for <Form>. */
  unsaved?: boolean;
  onSubmit(values: Record<string, string>): Promise<unknown>;
  children?: ReactNode;
}

/** A form that closes once it has succeeded. Without fields, it asks for confirmation. */
export function FormDialog({ action, danger, unsaved, onSubmit, children, ...dialog }: FormDialogProps) {
  return (
    <Dialog {...dialog}>
      <Form unsaved={unsaved} onSubmit={(values) => onSubmit(values).then(dialog.onClose)}>
        <LockedWhileSaving>{children}</LockedWhileSaving>
        <DialogActions>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <SubmitButton variant={danger ? "danger" : "primary"}>{action}</SubmitButton>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
