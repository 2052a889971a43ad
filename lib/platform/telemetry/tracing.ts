import type { Attributes, Span } from "@opentelemetry/api";
import type { Log } from "./log";
import { StartupError } from "@/lib/platform/process/startup-error";

export type OtlpProtocol = "http/protobuf" | "http/json";

interface SpanStart {
  name: string;
  kind: "PRODUCER" | "CLIENT";
  /** A valid `traceparent`. */
  parent: string | undefined;
  attributes: Attributes;
  /** For a span whose id has been given out already. */
  spanId?: string;
  startTime?: number;
}

export interface Tracer {
  start(span: SpanStart): Span;
  fail(span: Span, errorType: string): void;
  /** Exports what is waiting. */
  close(): Promise<void>;
}

/** Without OTEL_* variables there is no tracer, and nothing of the SDK is loaded. */
export async function openTracer(role: string, log: Log): Promise<Tracer | undefined> {
  const protocol = chosenProtocol(process.env);
  return protocol && (await import("./otlp-tracer")).createTracer(role, protocol, log);
}

/** Undefined if tracing is off. What the SDK would replace with its defaults is refused. */
function chosenProtocol(variables: NodeJS.ProcessEnv): OtlpProtocol | undefined {
  const valueOf = (name: string) => variables[name]?.trim() || undefined;
  if (!Object.keys(variables).some((name) => name.startsWith("OTEL_") && valueOf(name))) return undefined;
  const exporter = valueOf("OTEL_TRACES_EXPORTER") ?? "otlp";
  if (valueOf("OTEL_SDK_DISABLED")?.toLowerCase() === "true" || exporter === "none") return undefined;
  if (exporter !== "otlp") throw new StartupError("Bad setting OTEL_TRACES_EXPORTER: Use otlp or none.");

  const [endpoint, protocol] = ["ENDPOINT", "PROTOCOL"].map((option) =>
    [`OTEL_EXPORTER_OTLP_TRACES_${option}`, `OTEL_EXPORTER_OTLP_${option}`].find(valueOf),
  );
  if (endpoint && !/^https?:$/.test(URL.parse(valueOf(endpoint)!)?.protocol ?? "")) {
    throw new StartupError(`Bad setting ${endpoint}: Give a URL such as http://collector:4318.`);
  }
  const chosen = protocol ? valueOf(protocol)! : "http/protobuf";
  if (chosen === "http/protobuf" || chosen === "http/json") return chosen;
  throw new StartupError(
    `Bad setting ${protocol}: Use http/protobuf or http/json, with the collector's HTTP port (usually 4318).`,
  );
}
