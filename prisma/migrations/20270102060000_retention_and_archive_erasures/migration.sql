ALTER TABLE installation
  ADD COLUMN retention_days integer DEFAULT 90,
  ADD COLUMN archived_before timestamptz(3);
ALTER TABLE processes ADD COLUMN retention_days integer;

-- History that the default would have removed shows that a longer retention is in use. It stays unknown until a
-- process that has the setting starts.
WITH cutoff AS (
  SELECT rpad(lpad(to_hex((floor(extract(epoch FROM now()) / 86400)::bigint - 90) * 86400000), 12, '0'), 32, '0')::uuid AS id
)
UPDATE installation SET retention_days = NULL
WHERE EXISTS (SELECT FROM audit_entries WHERE id < (SELECT id FROM cutoff))
  OR EXISTS (
    SELECT FROM events e WHERE id < (SELECT id FROM cutoff)
      AND NOT EXISTS (SELECT FROM expired_days WHERE e.id >= first_id AND e.id < end_id)
  );

-- An existing database has no record of what was archived, so any earlier event may have been.
UPDATE installation SET archived_before = now();

CREATE TABLE archive_erasures (
  id uuid PRIMARY KEY,
  event_id uuid,
  tenant_id integer,
  archived boolean NOT NULL DEFAULT false
);
CREATE INDEX ON archive_erasures (event_id);
CREATE INDEX ON archive_erasures (id) WHERE NOT archived;

-- Earlier erasures, as far as they are still on record.
INSERT INTO archive_erasures (id, event_id, tenant_id)
SELECT id, right(target_id, 32)::uuid, NULL::int FROM audit_entries WHERE action = 'event.erased'
UNION ALL
SELECT id, NULL, (params ->> 'tenantId')::int FROM tasks WHERE kind = 'purge';
