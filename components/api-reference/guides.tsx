import { CodeBlock } from "@/components/patterns/code-block";
import { ERROR_STATUS, type ErrorCode } from "@/lib/contract/errors";
import type { Scope } from "@/lib/contract/permissions";
import { Prose } from "./prose";
import { RequestExample } from "./request-example";
import { Section } from "./section";

export const GUIDES = {
  introduction: "Introduction",
  authentication: "Keys and scopes",
  errors: "Errors",
  paging: "Paging",
};

const SCOPE_MEANINGS: Record<Scope, string> = {
  read: "Lists, logs and payloads, but no secrets.",
  manage: "Changes to endpoints and keys, secrets, and replays.",
  publish: "New events. Only an admin can grant it.",
  metrics: "For monitoring, and only on admin keys.",
  pull: "Pulling and acknowledging for one endpoint. A key with manage can also pull.",
};

const ERROR_MEANINGS: Record<ErrorCode, string> = {
  invalid_json: "The body cannot be read as JSON.",
  unauthenticated: "The key is missing, unknown or revoked.",
  forbidden: "The key may not do this.",
  not_found: "It does not exist, or is another tenant's.",
  method_not_allowed: "The path takes other methods.",
  conflict: "Its present state does not allow this.",
  idempotency_conflict: "The idempotency key came with other content before.",
  too_large: "The request is past a size limit.",
  unsupported_media_type: "The CloudEvent is in a format other than JSON.",
  invalid_request: "A field is missing, wrong or unknown.",
  limit_reached: "There is no room for another one.",
  rate_limited: "Too many requests. Wait and try again.",
  internal_error: "A fault in Hookhaul. Its log has the cause.",
  unavailable: "Overloaded, or without its database. Try again.",
};

const PROBLEM = {
  title: "Unprocessable Entity",
  status: 422,
  code: "invalid_request",
  detail: "data: This is required. Give any JSON value.",
  errors: [{ field: "data", message: "This is required. Give any JSON value." }],
};

const guide = (id: keyof typeof GUIDES) => ({ id, title: GUIDES[id], heading: "h2" as const });

export function Guides({ baseUrl }: { baseUrl: string }) {
  const listEvents = (query: string) =>
    `curl "${baseUrl}/v1/events${query}" \\\n  -H "Authorization: Bearer $HOOKHAUL_KEY"`;
  return (
    <>
      <Section
        id="introduction"
        title="API reference"
        heading="h1"
        lead={paragraphs(
          "Publish an event for one of your customers, and Hookhaul signs it, sends it to each of their endpoints that subscribes to its type, and retries when that fails.",
          "A customer is a tenant. An event on its way to one endpoint is a delivery, and each try is an attempt. Requests and replies are JSON, with times in RFC 3339.",
        )}
        examples={<CodeBlock label="Base URL" code={baseUrl} />}
      />
      <Section
        {...guide("authentication")}
        lead={paragraphs(
          "Send an API key with every request, as `Authorization: Bearer <key>`. The examples read it from `HOOKHAUL_KEY`.",
          "A tenant's key sees only that tenant. An admin key sees all of them, and says with `tenant` which one it means. Each route needs one of these scopes.",
        )}
        examples={
          <RequestExample
            code={{
              curl: `export HOOKHAUL_KEY="your key"\n\n${listEvents("")}`,
              TypeScript: `import { createClient } from "hookhaul/sdk";\n\nconst hookhaul = createClient({\n  url: "${baseUrl}",\n  key: process.env.HOOKHAUL_KEY!,\n});`,
            }}
          />
        }
      >
        <Terms meanings={Object.entries(SCOPE_MEANINGS)} />
      </Section>
      <Section
        {...guide("errors")}
        lead={paragraphs(
          "An error is an `application/problem+json` reply. Branch on its `code`, and show people its `detail`, which says what went wrong and what to do. When fields are at fault, `errors` lists them. The SDK throws it as an `ApiError`.",
        )}
        examples={<CodeBlock label="Example error" code={JSON.stringify(PROBLEM, null, 2)} />}
      >
        <Terms
          meanings={Object.entries(ERROR_STATUS).map(([code, status]) => [
            `${status} ${code}`,
            ERROR_MEANINGS[code as ErrorCode],
          ])}
        />
      </Section>
      <Section
        {...guide("paging")}
        lead={paragraphs(
          "A list answers with `data`, newest first, and a `next_cursor`. Pass that as `cursor`, with the same filters, for the next page. It is `null` on the last one. `limit` sets the size of a page.",
        )}
        examples={
          <RequestExample
            code={{
              curl: listEvents("?cursor=$NEXT_CURSOR"),
              TypeScript: `let cursor: string | undefined;\ndo {\n  const page = await hookhaul.events.list({ cursor });\n  console.log(page.data);\n  cursor = page.next_cursor ?? undefined;\n} while (cursor);`,
            }}
          />
        }
      />
    </>
  );
}

const paragraphs = (...texts: string[]) => texts.map((text) => <Prose key={text}>{text}</Prose>);

function Terms({ meanings }: { meanings: [string, string][] }) {
  return (
    <dl className="mt-5 grid grid-cols-1 gap-x-6 divide-y rounded-lg border sm:grid-cols-[auto_1fr]">
      {meanings.map(([term, meaning]) => (
        <div key={term} className="col-span-full grid grid-cols-subgrid items-baseline gap-y-1 px-3 py-2">
          <dt className="font-mono text-xs font-semibold">{term}</dt>
          <dd className="text-compact text-muted">{meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
