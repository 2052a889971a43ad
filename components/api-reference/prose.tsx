import { InlineCode } from "@/components/ui/inline-code";

/** A paragraph in which backticks mark code, as they do in the document's descriptions. */
export function Prose({ children }: { children: string }) {
  return (
    <p className="max-w-prose leading-6 wrap-anywhere whitespace-pre-line text-muted">
      {children
        .split("`")
        .map((text, index) => (index % 2 ? <InlineCode key={index}>{text}</InlineCode> : text))}
    </p>
  );
}

export const Paragraphs = ({ texts }: { texts: string[] }) =>
  texts.map((text) => <Prose key={text}>{text}</Prose>);
