import {
  diag,
  DiagLogLevel,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type DiagLogger,
} from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, RandomIdGenerator } from "@opentelemetry/sdk-trace-base";
import { version } from "@/package.json";
import type { Log } from "./log";
import type { OtlpProtocol, Tracer } from "./tracing";

const WARN_EVERY_MS = 60_000;
const EXPORTERS = { "http/json": JsonExporter, "http/protobuf": ProtobufExporter };

/** The SDK reads the other OTEL_* variables. The provider is not global, or Next.js would trace its pages. */
export function createTracer(role: string, protocol: OtlpProtocol, log: Log): Tracer {
  diag.setLogger(throttledLogger(log), DiagLogLevel.WARN);
  const random = new RandomIdGenerator();
  let givenId: string | undefined;
  const service = resourceFromAttributes({ "service.name": `hookhaul-${role}`, "service.version": version });
  const provider = new BasicTracerProvider({
    resource: service.merge(detectResources({ detectors: [envDetector] })),
    idGenerator: {
      generateTraceId: random.generateTraceId,
      generateSpanId: () => givenId ?? random.generateSpanId(),
    },
    spanProcessors: [new BatchSpanProcessor(new EXPORTERS[protocol]())],
  });
  const tracer = provider.getTracer("hookhaul", version);

  return {
    start({ name, kind, parent, attributes, spanId, startTime }) {
      givenId = spanId;
      return tracer.startSpan(name, { kind: SpanKind[kind], attributes, startTime }, contextOf(parent));
    },
    fail: (span, errorType) =>
      void span.setAttribute("error.type", errorType).setStatus({ code: SpanStatusCode.ERROR }),
    close: () =>
      provider.shutdown().catch((err: unknown) => log.warn({ err }, "the last spans were not exported")),
  };
}

function contextOf(traceparent: string | undefined) {
  if (!traceparent) return ROOT_CONTEXT;
  const [, traceId, spanId, flags] = traceparent.split("-");
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId: traceId!,
    spanId: spanId!,
    traceFlags: parseInt(flags!, 16),
    isRemote: true,
  });
}

/** A collector that is down fails every export, which must not fill the log. */
function throttledLogger(log: Log): DiagLogger {
  let quietUntil = 0;
  const warn = (reason: string) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + WARN_EVERY_MS;
    log.warn({ reason }, "tracing reported an error, so spans may be missing");
  };
  const ignore = () => {};
  return { error: warn, warn, info: ignore, debug: ignore, verbose: ignore };
}
