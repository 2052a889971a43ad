import { InlineCode } from "@/components/ui/inline-code";

/** A paragraph in which backticks mark code, as they do in the document's descriptions. */
export function Prose({ children }: { children: string }) {
  return (
    <p className="max-w-prose leading-6 text-muted">
      {children
        .split("`")
        .map((text, index) => (index % 2 ? <InlineCode key={index}>{text}</InlineCode> : text))}
    </p>
  );
}
