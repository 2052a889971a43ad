import { useState, type ReactNode } from "react";
import { Form, SubmitButton } from "@/components/patterns/form";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";

type Values = Record<string, string>;

interface TwoStepDialogProps {
  title: string;
  description?: string;
  /** The button's words before and after the preview. */
  actions: [first: string, second: string];
  /** A dry run. Gives what must be seen before saving, or nothing to save at once. */
  preview(values: Values): Promise<ReactNode>;
  save(values: Values): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

const bringIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "start" });

/** Saves only what has been previewed: any edit withdraws the preview. */
export function PreviewAndSaveDialog({ actions, preview, save, children, ...dialog }: TwoStepDialogProps) {
  const [seen, setSeen] = useState<{ values: string; shown: ReactNode }>();

  async function submit(values: Values) {
    const shown = seen?.values !== JSON.stringify(values) && (await preview(values));
    if (shown) return setSeen({ values: JSON.stringify(values), shown });
    await save(values);
    dialog.onClose();
  }

  return (
    <Dialog wide {...dialog}>
      <Form onSubmit={submit}>
        <div className="space-y-4" onChange={() => setSeen(undefined)}>
          {children}
        </div>
        <div role="status" className="empty:hidden">
          {seen && <div ref={bringIntoView}>{seen.shown}</div>}
        </div>
        <DialogActions>
          <Button variant="secondary" onClick={dialog.onClose}>
            Cancel
          </Button>
          <SubmitButton>{actions[seen ? 1 : 0]}</SubmitButton>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
