import type { Attributes, Span } from "@opentelemetry/api";

export type OtlpProtocol = "http/protobuf" | "http/json";

interface SpanStart {
  name: string;
  kind: "PRODUCER" | "CLIENT";
  /** A valid `traceparent`. */
  parent: string | undefined;
  attributes: Attributes;
  /** For a span whose id is already in use. */
  spanId?: string;
  startTime?: number;
}

export interface Tracer {
  start(span: SpanStart): Span;
  fail(span: Span, errorType: string): void;
  /** Exports what is waiting. */
  close(): Promise<void>;
}
