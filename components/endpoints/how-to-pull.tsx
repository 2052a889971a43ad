import { PullKeys } from "@/components/auth/pull-keys";
import { useCan } from "@/components/auth/session";
import { CodeBlock } from "@/components/patterns/code-block";
import { Disclosure } from "@/components/ui/disclosure";
import { InlineCode } from "@/components/ui/inline-code";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

const request = (id: string, action: string, body: string) =>
  `curl ${location.origin}/v1/endpoints/${id}/${action} \\\n  -H "Authorization: Bearer $HOOKHAUL_KEY" \\\n  -d '${body}'`;

const listen = (id: string) =>
  `HOOKHAUL_URL=${location.origin} hookhaul listen \\\n  --endpoint ${id} \\\n  --forward-to http://localhost:4000/hooks`;

/** The instructions are expanded until the receiver's first pull. */
export function HowToPull({ endpoint: { id, last_pulled_at } }: { endpoint: EndpointResponse }) {
  const canManageKeys = useCan("manage_pull_keys");
  return (
    <>
      <Disclosure summary="How to pull" defaultOpen={last_pulled_at === null}>
        <p className="text-compact text-muted">
          Set <InlineCode>HOOKHAUL_KEY</InlineCode> to a pull key
          {canManageKeys ? ", which you can create below" : " of this endpoint"}. Each delivery comes with
          signed headers and a body. A delivery that is not acknowledged within{" "}
          <InlineCode>lease_s</InlineCode> is retried.
        </p>
        <CodeBlock label="Pull deliveries" code={request(id, "pull", '{"wait_s": 30, "lease_s": 60}')} wrap />
        <CodeBlock
          label="Acknowledge deliveries"
          code={request(id, "ack", '{"delivery_ids": ["dlv_..."]}')}
          wrap
        />
        <CodeBlock label="Or forward them to a local server" code={listen(id)} wrap />
      </Disclosure>
      {canManageKeys && <PullKeys endpointId={id} />}
    </>
  );
}
