import type { ConnectionOptions } from "node:tls";
import { invalidField } from "@/lib/contract/errors";
import { usesTls, type KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import { readTlsSettings } from "@/lib/features/sources/certificates";

export const clientOptions = (settings: KafkaSettings) => ({
  clientId: "hookhaul",
  groupId: settings.group_id,
  bootstrapBrokers: settings.brokers,
  tls: tlsOptions(settings),
  sasl: settings.sasl,
  retries: 5,
  retryDelay: 400,
});

function tlsOptions(settings: KafkaSettings): ConnectionOptions | undefined {
  const { tls_ca: ca, tls_cert: cert, tls_key: key } = settings;
  if (usesTls(settings)) return readTlsSettings("tls", { ca, cert, key });
  if (ca ?? cert ?? key) throw invalidField("tls", "Certificates need TLS. Turn it on, or remove them.");
  return undefined;
}
