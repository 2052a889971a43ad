import { createContext, use, useState, type ReactNode } from "react";
import { CodeBlock } from "@/components/patterns/code-block";
import { Segmented } from "@/components/ui/segmented";

const LANGUAGES = ["curl", "TypeScript"] as const;
type Language = (typeof LANGUAGES)[number];

const LanguageContext = createContext<[Language, (language: Language) => void] | null>(null);

/** Choosing a language in one example chooses it in all. */
export function LanguageProvider({ children }: { children: ReactNode }) {
  return <LanguageContext value={useState<Language>("curl")}>{children}</LanguageContext>;
}

export function RequestExample({ code }: { code: Record<Language, string> }) {
  const [language, setLanguage] = use(LanguageContext)!;
  const header = (
    <div className="-ml-2.5">
      <Segmented label="Language" options={LANGUAGES} value={language} onChange={setLanguage} />
    </div>
  );
  return <CodeBlock label="Example request" header={header} code={code[language]} />;
}
