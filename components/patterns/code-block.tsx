import { clsx } from "clsx";
import { useMemo, type ReactNode } from "react";
import { CopyButton } from "./copy-button";

/** Enough to highlight JSON, a shell line and a call in JavaScript. */
const TOKENS = {
  "text-accent": /"(?:[^"\\\n]|\\.)*"(?=:)|\b\w+(?=: )/,
  "text-success": /"(?:[^"\\\n]|\\.)*"/,
  "text-warning": /(?<=[\s[])(?:-?\d[\d.]*|true|false|null)\b/,
  "text-danger": /\b(?:curl|await|const|import|from)(?= )/,
};
const TOKEN_CLASSES = Object.keys(TOKENS);
const ANY_TOKEN = new RegExp(
  Object.values(TOKENS)
    .map(({ source }) => `(${source})`)
    .join("|"),
);

/** Past this, an element for each token would make the page sluggish. */
const MAX_HIGHLIGHTED_LENGTH = 100_000;

function highlight(code: string): ReactNode[] {
  // split() returns the text between tokens, each time followed by one entry for every group.
  return code.split(ANY_TOKEN).map((text, index) => {
    const className = TOKEN_CLASSES[(index % (TOKEN_CLASSES.length + 1)) - 1];
    if (!text || !className) return text;
    return (
      <span key={index} className={className}>
        {text}
      </span>
    );
  });
}

interface CodeBlockProps {
  /** Names the code for a screen reader, and is the heading unless `header` is given. */
  label: string;
  header?: ReactNode;
  code: string;
  /** What the button copies, where that is not `code`. */
  copied?: string;
  /** Turns off syntax highlighting. */
  plain?: boolean;
  wrap?: boolean;
}

export function CodeBlock({ label, header = label, code, copied = code, plain, wrap }: CodeBlockProps) {
  const shown = useMemo(
    () => (plain || code.length > MAX_HIGHLIGHTED_LENGTH ? code : highlight(code)),
    [code, plain],
  );
  return (
    <figure aria-label={label} className="relative overflow-hidden rounded-lg border bg-surface">
      <div className="flex h-10 items-center justify-between border-b pr-1 pl-4 text-xs font-medium text-muted">
        {header}
        <CopyButton text={copied} label={`Copy ${label.toLowerCase()}`} />
      </div>
      <pre
        tabIndex={0}
        className={clsx(
          "max-h-96 overflow-auto p-4 text-xs leading-5 -outline-offset-2",
          wrap && "whitespace-pre-wrap wrap-anywhere",
        )}
      >
        <code>{shown}</code>
      </pre>
    </figure>
  );
}
