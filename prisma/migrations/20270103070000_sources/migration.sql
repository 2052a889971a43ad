CREATE TABLE sources (
  id uuid PRIMARY KEY,
  name text NOT NULL UNIQUE,
  kind text NOT NULL,
  settings bytea NOT NULL,
  map jsonb,
  create_tenants boolean NOT NULL DEFAULT false,
  paused boolean NOT NULL DEFAULT false,
  revision integer NOT NULL DEFAULT 0,
  lag bigint,
  lag_seconds integer,
  accepted bigint NOT NULL DEFAULT 0,
  rejected bigint NOT NULL DEFAULT 0,
  updated_at timestamptz(3) NOT NULL DEFAULT now()
);

CREATE TABLE source_leases (
  source_id uuid NOT NULL REFERENCES sources ON DELETE CASCADE ON UPDATE CASCADE,
  slot text NOT NULL,
  worker_id uuid NOT NULL,
  revision integer NOT NULL,
  error text,
  expires_at timestamptz(3) NOT NULL,
  PRIMARY KEY (source_id, slot)
);

CREATE TABLE rejected_messages (
  id uuid PRIMARY KEY,
  source_id uuid NOT NULL REFERENCES sources ON DELETE CASCADE ON UPDATE CASCADE,
  message_id text NOT NULL,
  tenant text,
  reason text NOT NULL,
  detail text NOT NULL,
  body bytea NOT NULL,
  size_bytes integer NOT NULL,
  attributes text NOT NULL,
  UNIQUE (source_id, message_id)
);
CREATE INDEX ON rejected_messages (source_id, id);
CREATE INDEX ON rejected_messages (tenant);

CREATE TABLE deleted_tenants (id_hash bytea PRIMARY KEY);

-- Earlier deletions, as far as they are still on record.
INSERT INTO deleted_tenants
SELECT DISTINCT sha256(convert_to(target_id, 'UTF8')) FROM audit_entries WHERE action = 'tenant.deleted';
