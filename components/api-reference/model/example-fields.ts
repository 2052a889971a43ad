/** Fields that a route's example needs although its schema has them as optional, by the route's id. */
export const EXAMPLE_FIELDS: Record<string, Record<string, unknown>> = {
  "cancellations.create": { selection: { tenant: "acme", event_type: "payment.*" } },
  "deadLetters.dismiss": { selection: { tenant: "acme", cause: "http_503" } },
  "endpoints.create": { url: "https://example.com/hooks", event_types: ["payment.*"] },
  "holds.create": { selection: { tenant: "acme", event_type: "invoice.*" } },
  "replays.create": { since: "2026-07-01T00:00:00Z" },
  "sources.put": { url: "postgres://hookhaul:password@db.internal:5432/shop", table: "hookhaul_outbox" },
};

/** Routes that reject every API key, so that no example request could work. */
export const SESSION_ONLY_ROUTES = ["me.changePassword"];
