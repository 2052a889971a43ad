import type { ReactNode } from "react";
import { CodeBlock } from "@/components/patterns/code-block";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";

interface ShownOnceProps {
  title: string;
  description: ReactNode;
  label: string;
  secret: string;
  onClose(): void;
}

/** A key or a link, of which Hookhaul keeps only a hash. */
export function OneTimeSecret({ label, secret, ...dialog }: ShownOnceProps) {
  return (
    <Dialog {...dialog}>
      <CodeBlock label={label} code={secret} plain wrap />
      <p className="text-compact text-muted">Copy it now. It cannot be shown again.</p>
      <DialogActions>
        <Button variant="primary" onClick={dialog.onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
