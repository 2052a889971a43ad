import { AuthenticationError } from "@platformatic/kafka";
import { usesTls, type KafkaSettings } from "@/lib/contract/schemas/sources/kafka";

type Cause = Error & { code?: string; apiId?: string; errors?: unknown[] };

/** The client nests the real cause under "failed 3 times" and the like. Outermost first. */
function causesOf(error: unknown): Cause[] {
  if (!(error instanceof Error)) return [];
  return [error, ...[...((error as Cause).errors ?? []), error.cause].flatMap(causesOf)];
}

export const isOutOfRange = (error: unknown) =>
  causesOf(error).some(({ apiId }) => apiId === "OFFSET_OUT_OF_RANGE");

/** Turns an error of the Kafka client into one that an admin can act on. */
export function explain(error: unknown, settings: KafkaSettings): Error {
  const causes = causesOf(error);
  const reason = protocolProblem(causes, settings) ?? connectionProblem(causes, settings);
  return new Error(reason ?? `Kafka cannot be read: ${causes.at(-1)?.message}`, { cause: error });
}

export const unknownTopic = (topic: string) =>
  `The topic "${topic}" does not exist. Create it, or remove it from topics.`;

function protocolProblem(causes: Cause[], { group_id: group, sasl }: KafkaSettings): string | undefined {
  for (const { apiId, message } of causes) {
    const topic = /^Unknown topic (.+)\.$/.exec(message)?.[1];
    if (topic) return unknownTopic(topic);
    switch (apiId) {
      case "UNSUPPORTED_SASL_MECHANISM":
        return `The broker does not offer ${sasl?.mechanism}. Choose another sasl.mechanism.`;
      case "ILLEGAL_SASL_STATE":
        return "The broker does not use SASL on this port. Remove sasl, or use the port of its SASL listener.";
      case "TOPIC_AUTHORIZATION_FAILED":
        return "Kafka denied access to a topic. Allow this user to Read every topic in topics.";
      case "GROUP_AUTHORIZATION_FAILED":
        return `Kafka denied access to the group "${group}". Allow this user to Read that group.`;
      case "INCONSISTENT_GROUP_PROTOCOL":
        return `Another application is consuming in the group "${group}". Stop it, or choose another group_id.`;
    }
  }
  return causes.some(({ code }) => code === AuthenticationError.code)
    ? "Kafka rejected the credentials. Check sasl.username, sasl.password and sasl.mechanism."
    : undefined;
}

function connectionProblem(causes: Cause[], settings: KafkaSettings): string | undefined {
  const text = causes.map(({ code, message }) => `${code} ${message}`).join("\n");
  if (/Broker requires TLS/.test(text)) return "The broker requires TLS. Set tls to true.";
  if (/TLS handshake failed|WRONG_VERSION_NUMBER/.test(text)) {
    return "The broker does not use TLS on this port. Set tls to false, or use the port of its TLS listener.";
  }
  const untrusted = causes.find(({ code }) => /^(?!ERR_SSL).*(CERT|UNABLE_TO_VERIFY)/.test(code ?? ""));
  if (untrusted) {
    return `The broker's certificate was not accepted (${untrusted.message}). Check the broker's name, and give its CA in tls_ca.`;
  }

  const failed = causes.find(({ message }) => message.startsWith("Connection to "));
  if (failed) {
    const address = failed.message.split(" ")[2]!;
    const { code, message = "timed out" } = (failed.cause ?? {}) as Partial<Cause>;
    const advice = settings.brokers.some((broker) => broker.replace(/[[\]]/g, "") === address)
      ? "Check brokers, and that Kafka is running."
      : "The cluster advertises that address, so check the broker's advertised.listeners.";
    return `Cannot connect to the Kafka broker at ${address} (${code ?? message}). ${advice}`;
  }
  if (!/Connection (closed|error)|ALERT_/.test(text)) return undefined;
  // A broker that wants more than it was given just hangs up.
  const missing = [
    usesTls(settings) ? "a client certificate that it trusts" : "TLS",
    ...(settings.sasl ? [] : ["SASL"]),
  ];
  return `The broker closed the connection. Check that this is a Kafka port, and whether it requires ${missing.join(", or ")}.`;
}
