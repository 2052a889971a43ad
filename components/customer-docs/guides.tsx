import { Paragraphs } from "@/components/api-reference/prose";
import { Section } from "@/components/api-reference/section";
import { Terms } from "@/components/api-reference/terms";
import { useSite } from "@/components/patterns/brand/site";
import { CodeBlock } from "@/components/patterns/code-block";
import { formatDuration, pluralize } from "@/components/patterns/format";
import { ReceiverSnippet } from "@/components/receivers/receiver-snippet";
import { bodyOf } from "@/components/receivers/snippets/receiver";
import type { CustomerDocs } from "@/lib/contract/customer-docs";
import type { Format } from "@/lib/contract/schemas/format-config";
import { RetrySchedule } from "./retry-schedule";

export const GUIDES = {
  introduction: "Receive webhooks",
  verify: "Verify signatures",
  retries: "Retries",
};

const [id, type, time] = [
  "evt_01a0f3c2b6d07c3e8f1b52a9c4d7e610",
  "example.created",
  "2026-07-01T09:30:00.000Z",
];
const data = { example: true };

const BODIES: Record<Format, [description: string, example: object]> = {
  envelope: [
    "The body has the event's `id`, `type`, `timestamp` and `data`.",
    { id, type, timestamp: time, data },
  ],
  raw: ["The body is the event's data.", data],
  cloudevents: [
    "The body is a CloudEvent, with the event's `id`, `type`, `time` and `data`.",
    { specversion: "1.0", id, source: "/example", type, time, data },
  ],
  "cloudevents-binary": [
    "The body is the event's data, and CloudEvents attributes are in `ce-*` headers.",
    data,
  ],
};

const HEADERS: [string, string][] = [
  ["webhook-id", "The event's id, which is the same in every retry."],
  ["webhook-event-type", "The event's type."],
  ["webhook-timestamp", "When this attempt was sent, in Unix seconds."],
  ["webhook-signature", "One signature for each active secret, separated by spaces."],
  ["webhook-version", "The version of the event type, if the event has one."],
  ["webhook-test", "Is true in a test event."],
];

const guide = (id: keyof typeof GUIDES) => ({ id, title: GUIDES[id], heading: "h2" as const });

export function Guides({ defaults }: Pick<CustomerDocs, "defaults">) {
  const { name } = useSite();
  const { format, transforms, timeout_ms, retry_delays_ms: delays, retries_client_errors } = defaults;
  const [body, example] = BODIES[format];
  return (
    <>
      <Section
        id="introduction"
        title={`${name} webhooks`}
        heading="h1"
        lead={
          <Paragraphs
            texts={[
              `${name} sends each event to your endpoints as an HTTP POST with a JSON body. To get started, add an endpoint in the portal, choose its event types, and send it a test event.`,
              transforms ? "Send a test event to see the body that your endpoint gets." : body,
              "An event can arrive more than once, so skip any `webhook-id` that you have already processed.",
            ]}
          />
        }
        examples={!transforms && <CodeBlock label="Example body" code={JSON.stringify(example, null, 2)} />}
      >
        <Terms meanings={HEADERS} />
      </Section>
      <Section
        {...guide("verify")}
        lead={
          <Paragraphs
            texts={[
              "Verify each request before you use it. Requests are signed as the Standard Webhooks specification describes, so you can use one of its libraries, or these steps.",
            ]}
          />
        }
        examples={
          <ReceiverSnippet
            receiver={{
              body: bodyOf({ format, batch: null, transformation: transforms && "$" }),
              ed25519: false,
            }}
          />
        }
      >
        <ol className="mt-3 list-decimal space-y-2 pl-5 marker:text-muted">
          {[
            "Copy the secret from your endpoint's Signing tab. The example reads it from `WEBHOOK_SECRET`. The key is the part after `whsec_`, decoded from Base64.",
            "Join `webhook-id`, `webhook-timestamp` and the raw body with dots. Do not parse the body first.",
            "Compute the HMAC-SHA256 of that text, and compare it in constant time with each `v1,<Base64>` entry in `webhook-signature`. One match is enough.",
            "Reject a timestamp that is more than five minutes from now.",
          ].map((step) => (
            <li key={step}>
              <Paragraphs texts={[step]} />
            </li>
          ))}
        </ol>
        <p className="mt-4 text-compact text-muted">
          For batches, another format or Ed25519, copy the receiver from your endpoint's Signing tab.
        </p>
      </Section>
      <Section
        {...guide("retries")}
        lead={
          <Paragraphs
            texts={[
              `Respond with a 2xx status within ${formatDuration(timeout_ms)}. Anything else is a failure.`,
              delays.length === 0
                ? "A failed delivery is not retried."
                : `A failed delivery is retried up to ${pluralize(delays.length, "time")}, and each delay varies by up to 20%.${retries_client_errors ? "" : " A 4xx status other than 408 and 429 is not retried."}`,
              "After its last attempt, a delivery becomes a dead letter, which you can replay in the portal. An endpoint is disabled when it responds with 410, or has failed for five days.",
              "These are the defaults. You can change them in your endpoint's settings.",
            ]}
          />
        }
        examples={delays.length > 0 && <RetrySchedule delaysMs={delays} />}
      />
    </>
  );
}
