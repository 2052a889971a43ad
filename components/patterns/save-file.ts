import copy from "copy-to-clipboard";
import { toast } from "@/components/ui/toast";

/** A browser that asks where to save reads the file only after the user responds. */
const REVOKE_AFTER_MS = 600_000;

/**
 * Hands a text file to the browser, and tells the user. A page is never told whether a download was blocked, as it is
 * in a sandboxed frame, so the message claims no success and offers another way to get the text.
 */
export function saveFile(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);

  async function copyText() {
    if (await copy(await file.text())) toast.success("Copied");
    else
      toast.error(new Error("Your browser blocked copying. Open the portal in its own tab and try again."));
  }
  toast.offer(`Look for ${name} in your downloads. If your browser blocked it, copy its text instead.`, {
    label: "Copy text",
    run: () => void copyText(),
  });
}
