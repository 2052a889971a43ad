/** The parts of Svix's API that Hookhaul lacks, each with what to use instead. */
export const UNSUPPORTED: [path: RegExp, feature: string, alternative: string][] = [
  [/^\/ingest\//, "Ingest", "Hookhaul only sends webhooks."],
  [/^\/api\/v1\/(auth\/)?stream/, "streams", "Use an endpoint."],
  [/^\/api\/v1\/connector/, "connectors", "Use an endpoint with a transformation."],
  [/^\/api\/v1\/environment\//, "environments", "Use hookhaul export and hookhaul import."],
  [/^\/api\/v1\/operational-webhook\//, "operational webhooks", "Use Hookhaul's notices."],
  [/^\/api\/v1\/stats\/usage\//, "usage statistics", "Use /v1/stats."],
  [/^\/api\/v1\/app\/[^/]+\/integration/, "integrations", "Give the tenant a key at /v1/api-keys."],
  [/^\/api\/v1\/app\/[^/]+\/destination/, "destinations", "Use an endpoint."],
  [
    /^\/api\/v1\/app\/[^/]+\/(autoconfig|endpoint\/[^/]+\/auto-config)/,
    "AutoConfig",
    "Create the endpoint through the API or the portal.",
  ],
  [
    /^\/api\/v1\/app\/[^/]+\/(poller|polling-endpoint)\//,
    "polling endpoints",
    "Use a pull endpoint at /v1/endpoints.",
  ],
  [
    /^\/api\/v1\/app\/[^/]+\/msg\/expunge-all-contents/,
    "expunging all payloads",
    "Expunge each message, or delete the application.",
  ],
  [
    /^\/api\/v1\/app\/[^/]+\/endpoint\/[^/]+\/transformation/,
    "transformations in JavaScript",
    "Write the transformation in JSONata at /v1/endpoints.",
  ],
];
