/** The `config` keys that apply only to HTTP delivery. A pull endpoint keeps them in case it is switched back to push. */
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
