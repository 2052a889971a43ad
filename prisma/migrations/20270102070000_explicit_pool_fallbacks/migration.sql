-- A pool with no row used to fall back to the default pool, and now has no fallback. The pools in use keep theirs.
INSERT INTO pools (name, fallback)
SELECT name, 'default' FROM (
  SELECT pool FROM tenants WHERE external_id IS NOT NULL
  UNION SELECT pool FROM leases
  UNION SELECT pool FROM canary
  UNION SELECT fallback FROM pools
) AS in_use (name)
WHERE name <> 'default'
ON CONFLICT (name) DO NOTHING;
