import { useState, type ReactNode } from "react";
import { Form, LockedWhileSaving, SubmitButton } from "@/components/patterns/form";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";

type Values = Record<string, string>;

interface PreviewAndSaveDialogProps {
  title: string;
  description?: string;
  /** The button's label before and after the preview. */
  actions: [first: string, second: string];
  /** A dry run. Returns what the user must review before saving, or nothing to save immediately. */
  preview(values: Values): Promise<ReactNode>;
  save(values: Values): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

const scrollIntoView = (element: HTMLElement | null) => element?.scrollIntoView({ block: "start" });

/** Saves only what has been previewed: any edit clears the preview. */
export function PreviewAndSaveDialog({
  actions,
  preview,
  save,
  children,
  ...dialog
}: PreviewAndSaveDialogProps) {
  const [previewed, setPreviewed] = useState<{ values: string; content: ReactNode }>();

  async function submit(values: Values) {
    const content = previewed?.values !== JSON.stringify(values) && (await preview(values));
    if (content) return setPreviewed({ values: JSON.stringify(values), content });
    await save(values);
    dialog.onClose();
  }

  return (
    <Dialog wide {...dialog}>
      <Form onSubmit={submit} unsaved={previewed && true}>
        <div onChange={() => setPreviewed(undefined)}>
          <LockedWhileSaving>{children}</LockedWhileSaving>
        </div>
        <div role="status" className="empty:hidden">
          {previewed && <div ref={scrollIntoView}>{previewed.content}</div>}
        </div>
        <DialogActions>
          <Button onClick={dialog.onClose}>Cancel</Button>
          <SubmitButton>{actions[previewed ? 1 : 0]}</SubmitButton>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
