import { useState } from "react";
import { CodeBlock } from "@/components/patterns/code-block";
import { Segmented } from "@/components/ui/segmented";
import { SNIPPETS } from "./snippets";
import type { Receiver } from "./snippets/receiver";

const LANGUAGES = Object.keys(SNIPPETS) as (keyof typeof SNIPPETS)[];

/** A receiver that fits an endpoint's format, signature and verification. */
export function ReceiverSnippet({ receiver }: { receiver: Receiver }) {
  const [language, setLanguage] = useState(LANGUAGES[0]!);
  const header = (
    <div className="-ml-2.5 overflow-x-auto">
      <Segmented label="Language" options={LANGUAGES} value={language} onChange={setLanguage} />
    </div>
  );
  const code = SNIPPETS[language](receiver);
  return <CodeBlock label={`${language} receiver`} header={header} code={code} />;
}
