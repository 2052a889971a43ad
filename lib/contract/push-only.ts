/** The keys of `config` that say how requests are made. A pull endpoint keeps them for when it is switched back. */
export const PUSH_ONLY = [
  "timeout_ms",
  "max_concurrency",
  "rate_limit",
  "circuit_breaker",
  "poison_detection",
  "batch",
  "headers",
  "tls",
  "oauth2",
  "http2",
  "follow_redirects",
];
