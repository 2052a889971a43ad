import { useState } from "react";
import { CodeBlock } from "@/components/patterns/code-block";
import { linkClass } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { InlineCode } from "@/components/ui/inline-code";
import { Segmented } from "@/components/ui/segmented";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { ED25519_SNIPPET } from "./ed25519-snippet";
import { LegacySignaturesCard } from "./legacy-signatures-card";
import { SecretCard } from "./secret-card";
import { SNIPPETS } from "./snippets";

const LANGUAGES = Object.keys(SNIPPETS) as (keyof typeof SNIPPETS)[];

export function SigningTab({ endpoint }: { endpoint: EndpointResponse }) {
  const [language, setLanguage] = useState(LANGUAGES[0]!);
  const description = (
    <>
      Requests are signed as{" "}
      <a href="https://www.standardwebhooks.com" target="_blank" rel="noreferrer" className={linkClass}>
        Standard Webhooks
      </a>{" "}
      describes. Put {endpoint.public_key ? "the key" : "the secret"} in{" "}
      <InlineCode>{endpoint.public_key ? "WEBHOOK_PUBLIC_KEY" : "WEBHOOK_SECRET"}</InlineCode>.
    </>
  );
  return (
    <div className="max-w-3xl space-y-5">
      <SecretCard endpoint={endpoint} />
      <Card title="Verify each request" description={description}>
        {endpoint.public_key ? (
          <CodeBlock label="Node.js receiver" code={ED25519_SNIPPET} />
        ) : (
          <CodeBlock
            label={`${language} receiver`}
            header={
              <div className="-ml-2.5 overflow-x-auto">
                <Segmented label="Language" options={LANGUAGES} value={language} onChange={setLanguage} />
              </div>
            }
            code={SNIPPETS[language]}
          />
        )}
        <ul className="list-disc space-y-1 pl-4 text-compact text-muted">
          <li>Verify the body as it arrived. JSON that was parsed and written again has other bytes.</li>
          <li>
            An event can arrive twice. Its <InlineCode>webhook-id</InlineCode> stays the same, so skip an id
            that you have handled.
          </li>
          {endpoint.config.batch && (
            <li>
              In a batch, go by each event's own <InlineCode>id</InlineCode> instead: a retry can come with
              other events.
            </li>
          )}
          {endpoint.kind === "push" && <li>Answer 2xx first, and do slow work afterwards.</li>}
        </ul>
      </Card>
      <LegacySignaturesCard config={endpoint.config} />
    </div>
  );
}
