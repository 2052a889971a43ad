CREATE TABLE usage_deltas (
  id bigserial PRIMARY KEY,
  tenant_id integer NOT NULL,
  month date NOT NULL,
  events bigint NOT NULL DEFAULT 0,
  deliveries bigint NOT NULL DEFAULT 0,
  attempts bigint NOT NULL DEFAULT 0,
  payload_bytes bigint NOT NULL DEFAULT 0
) WITH (vacuum_truncate = false);

CREATE TABLE monthly_usage (
  month date NOT NULL,
  tenant_id integer NOT NULL,
  events bigint NOT NULL,
  deliveries bigint NOT NULL,
  attempts bigint NOT NULL,
  payload_bytes bigint NOT NULL,
  PRIMARY KEY (month, tenant_id)
);

CREATE TABLE usage_deleted_tenants (
  tenant_id integer PRIMARY KEY,
  external_id text NOT NULL,
  month date NOT NULL
);

-- Events and deliveries are counted from history. Attempts are counted from the rollups, because workers add those
-- that are still in rollup_deltas. An id starts with its time in milliseconds.
INSERT INTO monthly_usage (month, tenant_id, events, deliveries, attempts, payload_bytes)
SELECT date_trunc('month', time AT TIME ZONE 'UTC')::date, tenant_id,
  sum(events), sum(deliveries), sum(attempts), sum(payload_bytes)
FROM (
  SELECT to_timestamp(('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 1000) AS time, tenant_id,
    1 AS events, 0 AS deliveries, 0::bigint AS attempts, size_bytes AS payload_bytes
  FROM events
  UNION ALL
  SELECT to_timestamp(('x' || left(replace(id::text, '-', ''), 12))::bit(48)::bigint / 1000), tenant_id, 0, 1, 0, 0
  FROM deliveries
  UNION ALL
  SELECT start, tenant_id, 0, 0, coalesce((counts ->> 'succeeded')::bigint, 0) + coalesce((counts ->> 'failed')::bigint, 0), 0
  FROM tenant_rollups WHERE grain = 'day'
) counted
WHERE tenant_id IN (SELECT id FROM tenants WHERE external_id IS NOT NULL)
GROUP BY 1, 2;

ALTER TABLE audit_entries ADD COLUMN changes json;
