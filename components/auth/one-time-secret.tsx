import type { ReactNode } from "react";
import { CodeBlock } from "@/components/patterns/code-block";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";

interface OneTimeSecretProps {
  title: string;
  description: ReactNode;
  label: string;
  secret: string;
  onClose(): void;
}

/** Shown once, because Hookhaul stores only a hash of a key or link. */
export function OneTimeSecret({ label, secret, ...dialog }: OneTimeSecretProps) {
  return (
    <Dialog persistent {...dialog}>
      <CodeBlock label={label} code={secret} plain wrap />
      <p className="text-compact text-muted">Copy this value now. You will not be able to see it again.</p>
      <DialogActions>
        <Button variant="primary" onClick={dialog.onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}
