import { CodeBlock } from "@/components/patterns/code-block";
import { Card } from "@/components/ui/card";
import { InlineCode } from "@/components/ui/inline-code";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

const SVIX_HEADERS = {
  "svix-id": "{id}",
  "svix-timestamp": "{timestamp}",
  "svix-signature": "as in webhook-signature",
};

export function LegacySignaturesCard({
  config: { legacy_signature: legacy, svix_headers },
}: Pick<EndpointResponse, "config">) {
  if (!legacy && !svix_headers) return null;
  const headers = Object.entries({ ...(legacy && legacy.headers), ...(svix_headers && SVIX_HEADERS) });
  return (
    <Card
      title="Older signatures"
      description="Sent beside the standard headers. Change them under Settings."
    >
      <CodeBlock
        label="Extra headers"
        code={headers.map((header) => header.join(": ")).join("\n")}
        plain
        wrap
      />
      {legacy && (
        <p className="text-compact text-muted">
          <InlineCode>{"{signature}"}</InlineCode> is the HMAC-{legacy.algorithm.toUpperCase()} of{" "}
          <InlineCode>{JSON.stringify(legacy.signed).slice(1, -1)}</InlineCode> in{" "}
          {legacy.encoding === "hex" ? "hex" : "Base64"}, keyed by the secret's whole text. After a rotation,
          the oldest secret that still signs makes it.
        </p>
      )}
    </Card>
  );
}
