ALTER TABLE api_keys ADD COLUMN endpoint_id uuid REFERENCES endpoints ON DELETE CASCADE ON UPDATE CASCADE;
CREATE INDEX ON api_keys (endpoint_id);

ALTER TABLE users ADD COLUMN sign_in_addresses text[] DEFAULT '{}';

ALTER TABLE portal_links ADD COLUMN session_hash bytea REFERENCES sessions ON DELETE CASCADE ON UPDATE CASCADE;
CREATE INDEX ON portal_links (session_hash);

-- Existing links do not say which session made them, so each ends with its user's latest one.
UPDATE portal_links l SET session_hash = s.hash, expires_at = least(l.expires_at, s.expires_at)
FROM (SELECT DISTINCT ON (user_id) * FROM sessions ORDER BY user_id, expires_at DESC) s
WHERE l.made_by = 'usr_' || replace(s.user_id::text, '-', '');
DELETE FROM portal_links WHERE starts_with(made_by, 'usr_') AND session_hash IS NULL;

ALTER TABLE audit_entries ADD COLUMN by_tenant boolean NOT NULL DEFAULT false;

-- A key or user that has been removed is known from the entry about its removal.
WITH members AS (
  SELECT tenant_id, 'key_' || replace(id::text, '-', '') AS id FROM api_keys
  UNION SELECT tenant_id, 'usr_' || replace(id::text, '-', '') FROM users
  UNION SELECT tenant_id, target_id FROM audit_entries WHERE split_part(action, '.', 1) IN ('api_key', 'user')
), actors AS (
  SELECT tenant_id, id FROM members
  UNION SELECT a.tenant_id, a.target_id FROM audit_entries a
    JOIN members m ON m.tenant_id = a.tenant_id AND m.id = a.actor_id WHERE a.action = 'portal_link.created'
  UNION SELECT tenant_id, actor_id FROM audit_entries WHERE actor_type = 'portal_link' AND actor_name = 'Portal link'
)
UPDATE audit_entries e SET by_tenant = true FROM actors a WHERE a.tenant_id = e.tenant_id AND a.id = e.actor_id;
