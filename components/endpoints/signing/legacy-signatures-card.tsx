import { CodeBlock } from "@/components/patterns/code-block";
import { Card } from "@/components/ui/card";
import { InlineCode } from "@/components/ui/inline-code";
import type { EndpointResponse } from "@/lib/contract/schemas/endpoint";

const SVIX_HEADERS = {
  "svix-id": "{id}",
  "svix-timestamp": "{timestamp}",
  "svix-signature": "same as webhook-signature",
};

export function LegacySignaturesCard({
  config: { legacy_signature: legacy, svix_headers },
}: Pick<EndpointResponse, "config">) {
  if (!legacy && !svix_headers) return null;
  const headers = Object.entries({ ...(legacy && legacy.headers), ...(svix_headers && SVIX_HEADERS) });
  return (
    <Card
      title="Legacy signatures"
      description="These headers are sent in addition to the standard headers. You can change them in the Settings tab."
    >
      <CodeBlock
        label="Additional headers"
        code={headers.map((header) => header.join(": ")).join("\n")}
        plain
        wrap
      />
      {legacy && (
        <p className="text-compact text-muted">
          <InlineCode>{"{signature}"}</InlineCode> is the HMAC-{legacy.algorithm.toUpperCase()} of{" "}
          <InlineCode>{JSON.stringify(legacy.signed).slice(1, -1)}</InlineCode> in{" "}
          {legacy.encoding === "hex" ? "hex" : "Base64"}, using the entire secret string as the key. After a
          rotation, the oldest unexpired secret is used.
        </p>
      )}
    </Card>
  );
}
