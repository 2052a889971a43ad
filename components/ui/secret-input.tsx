import { useState } from "react";
import { MASK } from "@/lib/contract/limits";
import { Button } from "./button";
import { CodeInput, CodeTextarea } from "./input";

interface SecretInputProps {
  /** Whether a hidden value is stored that the user may keep. */
  stored: boolean;
  /** `undefined` keeps the stored value. */
  value: string | undefined;
  onChange(value: string | undefined): void;
  /** Renders a multi-line field. */
  rows?: number | undefined;
  placeholder?: string | undefined;
  "aria-label"?: string;
}

/** A value that is never shown again. The mask is only a placeholder, so it cannot be edited or saved. */
export function SecretInput({ stored, value, onChange, rows, ...props }: SecretInputProps) {
  const [wasReplaced, setWasReplaced] = useState(false);
  const isKept = stored && value === undefined;
  const control = {
    ...props,
    autoFocus: wasReplaced,
    value: value ?? "",
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  function toggle() {
    setWasReplaced(isKept);
    onChange(isKept ? "" : undefined);
  }
  return (
    <div className="flex w-full min-w-0 items-start gap-2">
      {isKept ? (
        <CodeInput key="kept" {...props} disabled value="" placeholder={MASK} />
      ) : rows ? (
        <CodeTextarea rows={rows} autoComplete="off" {...control} />
      ) : (
        <CodeInput {...control} />
      )}
      {stored && (
        <Button className="mt-0.5" onClick={toggle}>
          {isKept ? "Replace" : "Keep current"}
        </Button>
      )}
    </div>
  );
}
