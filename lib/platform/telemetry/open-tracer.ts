import type { Log } from "./log";
import { StartupError } from "@/lib/platform/process/startup-error";
import type { OtlpProtocol, Tracer } from "./tracing";

/** Without OTEL_* variables there is no tracer, and nothing of the SDK is loaded. */
export async function openTracer(role: string, log: Log): Promise<Tracer | undefined> {
  const protocol = chosenProtocol(process.env);
  return protocol && (await import("./otlp-tracer")).createTracer(role, protocol, log);
}

/** Undefined if tracing is off. Invalid values, which the SDK would silently replace with defaults, are rejected. */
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
