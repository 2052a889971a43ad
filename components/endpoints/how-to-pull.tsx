import Link from "next/link";
import { CodeBlock } from "@/components/patterns/code-block";
import { linkClass } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { InlineCode } from "@/components/ui/inline-code";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

const request = (id: string, action: string, body: string) =>
  `curl ${location.origin}/v1/endpoints/${id}/${action} \\\n  -H "Authorization: Bearer $API_KEY" \\\n  -d '${body}'`;

/** Expanded until the receiver's first pull. */
export function HowToPull({ endpoint: { id, last_pulled_at } }: { endpoint: EndpointResponse }) {
  return (
    <Disclosure summary="How to pull" defaultOpen={last_pulled_at === null}>
      <p className="text-compact text-muted">
        Use an{" "}
        <Link href="/portal/settings" className={linkClass}>
          API key
        </Link>{" "}
        with the <InlineCode>pull</InlineCode> scope for this endpoint. Each delivery comes with signed
        headers and a body. A delivery that is not acknowledged within <InlineCode>lease_s</InlineCode> is
        retried.
      </p>

      <CodeBlock label="Pull deliveries" code={request(id, "pull", '{"wait_s": 30, "lease_s": 60}')} wrap />
      <CodeBlock
        label="Acknowledge deliveries"
        code={request(id, "ack", '{"delivery_ids": ["dlv_..."]}')}
        wrap
      />
    </Disclosure>
  );
}
