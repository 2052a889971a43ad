import type { ConnectionOptions } from "node:tls";
import { invalidField } from "@/lib/contract/errors";
import { usesTls, type KafkaSettings } from "@/lib/contract/schemas/sources/kafka";
import { readCertificates, readPrivateKey } from "@/lib/features/endpoints/pem";
import { contextOptionsOf } from "@/lib/platform/http-client/tls-identity";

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
  if (usesTls(settings)) {
    return contextOptionsOf({
      ca: ca && readCertificates("tls_ca", ca).join(""),
      ...((cert ?? key) && clientIdentity(settings)),
    });
  }
  if (ca ?? cert ?? key) throw invalidField("tls", "Certificates need TLS. Turn it on, or remove them.");
  return undefined;
}

function clientIdentity({ tls_cert, tls_key }: KafkaSettings) {
  if (!tls_cert || !tls_key) {
    throw invalidField(tls_cert ? "tls_key" : "tls_cert", "Give both tls_cert and tls_key, or neither.");
  }
  const certificates = readCertificates("tls_cert", tls_cert);
  const key = readPrivateKey("tls_key", tls_key);
  if (!certificates[0]!.checkPrivateKey(key)) {
    throw invalidField("tls_key", "This key does not belong to the first certificate in tls_cert.");
  }
  return {
    client_cert: certificates.join(""),
    client_key: String(key.export({ type: "pkcs8", format: "pem" })),
  };
}
