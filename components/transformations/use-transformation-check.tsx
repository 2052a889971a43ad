import { useState } from "react";
import { useApi } from "@/components/auth/session";
import type { Draft } from "@/components/endpoints/settings/use-draft";
import { Alert } from "@/components/ui/alert";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { errorText } from "@/components/ui/error-text";
import { invalidField } from "@/lib/contract/errors";
import { INVALID_EXPRESSION } from "@/lib/contract/transformation";
import { usePreviewRequest } from "./use-preview-request";

/** `confirm` asks before a changed transformation that fails on its sample is saved, and throws unless the user agrees. */
export function useTransformationCheck(draft: Draft) {
  const api = useApi();
  const { request } = usePreviewRequest(draft);
  const [question, setQuestion] = useState<{ problem: string; answer(saves: boolean): void }>();

  async function confirm() {
    const isChanged = "config.transformation" in draft.changes || "config.format" in draft.changes;
    if (!isChanged || !request.transformation) return;
    // The preview on the page may not have caught up with the last keystroke.
    const problem = await api.transformations.preview(request).then(({ error }) => error, errorText);
    if (!problem) return;
    if (problem.startsWith(INVALID_EXPRESSION)) throw invalidField("config.transformation", problem);
    const saves = await new Promise<boolean>((answer) => setQuestion({ problem, answer }));
    setQuestion(undefined);
    if (!saves) throw invalidField("config.transformation", "Nothing was saved, because the preview failed.");
  }

  const dialog = question && (
    <Dialog
      title="Save a transformation that fails its preview?"
      description="An event on which the transformation fails is not sent, and becomes a dead letter."
      onClose={() => question.answer(false)}
    >
      <Alert tone="danger">{question.problem}</Alert>
      <DialogActions>
        <Button autoFocus onClick={() => question.answer(false)}>
          Keep editing
        </Button>
        <Button variant="danger" onClick={() => question.answer(true)}>
          Save anyway
        </Button>
      </DialogActions>
    </Dialog>
  );
  return { confirm, dialog };
}
