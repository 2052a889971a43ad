CREATE TYPE tenant_status AS ENUM ('active', 'suspended');
CREATE TYPE user_role AS ENUM ('viewer', 'member', 'owner', 'support', 'admin');
CREATE TYPE endpoint_kind AS ENUM ('push', 'pull');
CREATE TYPE verification_method AS ENUM ('get', 'post');
CREATE TYPE delivery_status AS ENUM ('pending', 'delivered', 'dead_lettered', 'cancelled');
CREATE TYPE task_kind AS ENUM ('replay', 'broadcast', 'purge');
CREATE TYPE task_status AS ENUM ('running', 'done', 'cancelled');

CREATE TABLE installation (
  id integer PRIMARY KEY,
  key_check bytea NOT NULL,
  namespace text NOT NULL,
  routing_version integer NOT NULL DEFAULT 0
);

CREATE TABLE tenants (
  id serial PRIMARY KEY,
  external_id text,
  name text NOT NULL,
  svix jsonb,
  notification_emails text[] DEFAULT ARRAY[]::text[],
  limits jsonb NOT NULL DEFAULT '{}',
  status tenant_status NOT NULL DEFAULT 'active',
  tier text NOT NULL DEFAULT 'standard',
  pool text,
  routing_version integer NOT NULL DEFAULT 0,
  created_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX tenants_external_id_key ON tenants (external_id);

CREATE TABLE api_keys (
  id uuid PRIMARY KEY,
  tenant_id integer REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  name text NOT NULL,
  scopes text[],
  hash bytea NOT NULL,
  hint text NOT NULL
);
CREATE UNIQUE INDEX api_keys_hash_key ON api_keys (hash);
CREATE INDEX ON api_keys (tenant_id, id);

CREATE TABLE users (
  id uuid PRIMARY KEY,
  tenant_id integer REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  email text NOT NULL,
  role user_role NOT NULL,
  password_hash text,
  oidc_issuer text,
  oidc_subject text,
  signed_in_at timestamptz(3)
);
CREATE UNIQUE INDEX users_oidc_issuer_oidc_subject_key ON users (oidc_issuer, oidc_subject);
CREATE INDEX ON users (email);
CREATE INDEX ON users (tenant_id, id);

CREATE TABLE sessions (
  hash bytea PRIMARY KEY,
  user_id uuid NOT NULL REFERENCES users ON DELETE CASCADE ON UPDATE CASCADE,
  expires_at timestamptz(3) NOT NULL
);
CREATE INDEX ON sessions (user_id);

CREATE TABLE account_links (
  hash bytea PRIMARY KEY,
  user_id uuid REFERENCES users ON DELETE CASCADE ON UPDATE CASCADE,
  made_by text NOT NULL,
  expires_at timestamptz(3) NOT NULL
);
CREATE UNIQUE INDEX account_links_user_id_key ON account_links (user_id);

CREATE TABLE portal_links (
  id uuid PRIMARY KEY,
  hash bytea NOT NULL,
  tenant_id integer NOT NULL REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  role user_role NOT NULL,
  name text NOT NULL,
  made_by text NOT NULL,
  expires_at timestamptz(3) NOT NULL
);
CREATE UNIQUE INDEX portal_links_hash_key ON portal_links (hash);
CREATE INDEX ON portal_links (tenant_id);
CREATE INDEX ON portal_links (made_by);

CREATE TABLE endpoints (
  id uuid PRIMARY KEY,
  tenant_id integer NOT NULL REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  url text NOT NULL,
  description text NOT NULL DEFAULT '',
  config jsonb NOT NULL DEFAULT '{}',
  secrets bytea NOT NULL,
  secret_rotated_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  old_secret_told timestamptz(3),
  dead_letters_told timestamptz(3),
  paused boolean NOT NULL DEFAULT false,
  verification verification_method,
  kind endpoint_kind NOT NULL DEFAULT 'push',
  pulled_at timestamptz(3),
  unverified_reason text,
  disabled_reason text,
  svix jsonb,
  updated_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  deleted_at timestamptz(3)
);
CREATE INDEX ON endpoints (tenant_id, id);

CREATE TABLE subscriptions (
  id uuid PRIMARY KEY,
  endpoint_id uuid NOT NULL REFERENCES endpoints ON DELETE CASCADE ON UPDATE CASCADE,
  event_type text NOT NULL,
  filter text
);
CREATE INDEX ON subscriptions (endpoint_id, id);

CREATE TABLE event_types (
  name text COLLATE "C" PRIMARY KEY,
  description text NOT NULL,
  example text,
  internal boolean NOT NULL,
  deprecated boolean NOT NULL DEFAULT false,
  validate boolean NOT NULL DEFAULT false,
  svix jsonb,
  created_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  updated_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX ON event_types (internal, name);
CREATE INDEX event_types_validated_idx ON event_types (name) WHERE validate;

CREATE TABLE event_type_versions (
  id uuid PRIMARY KEY,
  type_name text COLLATE "C" NOT NULL REFERENCES event_types ON DELETE CASCADE ON UPDATE CASCADE,
  version text NOT NULL,
  schema text,
  example text,
  deprecated boolean NOT NULL
);
CREATE UNIQUE INDEX event_type_versions_type_name_version_key ON event_type_versions (type_name, version);

CREATE TABLE version_pins (
  endpoint_id uuid NOT NULL REFERENCES endpoints ON DELETE CASCADE ON UPDATE CASCADE,
  type_name text COLLATE "C" NOT NULL,
  version text NOT NULL,
  PRIMARY KEY (endpoint_id, type_name),
  FOREIGN KEY (type_name, version) REFERENCES event_type_versions (type_name, version) ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE leases (
  id uuid PRIMARY KEY,
  worker_name text NOT NULL,
  renewed_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  expires_at timestamptz(3) NOT NULL,
  busy_lanes integer NOT NULL DEFAULT 0,
  pool text NOT NULL DEFAULT 'default'
);

CREATE TABLE pools (
  name text PRIMARY KEY,
  fallback text
);

CREATE TABLE canary (
  id integer PRIMARY KEY,
  pool text NOT NULL,
  tiers text[],
  started_at timestamptz(3) NOT NULL,
  judged_at timestamptz(3),
  handed_back_at timestamptz(3),
  verdict jsonb
);

CREATE TABLE canary_baselines (
  tenant_id integer PRIMARY KEY,
  attempts double precision NOT NULL,
  failed double precision NOT NULL
);

CREATE TABLE lanes (
  endpoint_id uuid PRIMARY KEY REFERENCES endpoints ON DELETE CASCADE ON UPDATE CASCADE,
  lease_id uuid,
  revision integer NOT NULL DEFAULT 0,
  mends integer NOT NULL DEFAULT 0,
  wake_at timestamptz(3),
  state jsonb,
  rechain boolean NOT NULL DEFAULT false,
  switched boolean NOT NULL DEFAULT false,
  orphaned boolean NOT NULL DEFAULT false
) WITH (fillfactor = 50);
CREATE INDEX ON lanes (wake_at) WHERE wake_at IS NOT NULL;

-- History has no foreign keys: they would cost a lookup for every row, and tie partitions together.

CREATE TABLE events (
  id uuid PRIMARY KEY,
  tenant_id integer NOT NULL,
  type text NOT NULL,
  data bytea,
  metadata text,
  source text,
  version text,
  "timestamp" text,
  idempotency_key text,
  ordering_key text,
  sequence bigint,
  tags text[],
  deliver_at timestamptz(3),
  traceparent text,
  size_bytes integer NOT NULL,
  internal boolean NOT NULL DEFAULT false
) PARTITION BY RANGE (id);
CREATE INDEX ON events (tenant_id, id);
CREATE INDEX ON events (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX ON events (ordering_key, id) WHERE ordering_key IS NOT NULL;
CREATE INDEX ON events USING gin (tags) WHERE tags IS NOT NULL;

-- A compressed payload that fits a page stays in its row, which spares a second table and its index.
ALTER TABLE events ALTER COLUMN data SET STORAGE MAIN;

-- lz4 is several times faster than the default, but not every Postgres is built with it.
DO $$
BEGIN
  ALTER TABLE events ALTER COLUMN data SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
  NULL;
END $$;

CREATE TABLE event_keys (
  tenant_id integer NOT NULL,
  key text COLLATE "C" NOT NULL,
  event_id uuid NOT NULL,
  fingerprint text NOT NULL,
  matched_endpoints integer NOT NULL,
  PRIMARY KEY (tenant_id, key)
);
CREATE INDEX ON event_keys (event_id);

CREATE TABLE erasures (
  event_id uuid PRIMARY KEY,
  erased_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE expired_days (
  first_id uuid PRIMARY KEY,
  end_id uuid NOT NULL,
  closed boolean NOT NULL DEFAULT false,
  archived_through uuid,
  claim uuid,
  busy_until timestamptz(3) NOT NULL
);

CREATE TABLE key_sequences (
  tenant_id integer NOT NULL,
  ordering_key text COLLATE "C" NOT NULL,
  last bigint NOT NULL,
  PRIMARY KEY (tenant_id, ordering_key)
) WITH (fillfactor = 70);

CREATE TABLE deliveries (
  id uuid PRIMARY KEY,
  endpoint_id uuid NOT NULL,
  event_id uuid NOT NULL,
  tenant_id integer NOT NULL,
  status delivery_status NOT NULL DEFAULT 'pending',
  attempt_count integer NOT NULL DEFAULT 0,
  ended_at timestamptz(3),
  event_type text NOT NULL,
  failure_reason text,
  replay_of uuid,
  replayed_by uuid,
  note text
) PARTITION BY RANGE (id);
CREATE INDEX ON deliveries (tenant_id, id);
CREATE INDEX ON deliveries (endpoint_id, id);
CREATE INDEX ON deliveries (event_id);

-- Nearly every row dies within a second, so vacuum comes by count and at full speed.
-- It never truncates, which takes a lock that stalls publishes.
CREATE TABLE pending_deliveries (
  delivery_id uuid PRIMARY KEY,
  endpoint_id uuid NOT NULL,
  event_id uuid NOT NULL,
  due_at timestamptz(3) NOT NULL,
  position bigserial NOT NULL,
  tenant_id integer NOT NULL,
  size_bytes integer NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  retries_spent integer NOT NULL DEFAULT 0,
  revivals smallint NOT NULL DEFAULT 0,
  is_retry boolean NOT NULL DEFAULT false,
  parked boolean NOT NULL DEFAULT false,
  event_type text NOT NULL,
  chain text COLLATE "C",
  failed_at timestamptz(3),
  streak jsonb
) WITH (
  autovacuum_vacuum_scale_factor = 0.02,
  autovacuum_vacuum_threshold = 10000,
  autovacuum_vacuum_cost_delay = 0,
  vacuum_truncate = false
);
CREATE INDEX pending_deliveries_lane_idx ON pending_deliveries (endpoint_id, parked, is_retry, due_at, position);
-- The condition on attempts always holds. It keeps this index to statements that name it: under stale statistics,
-- the planner would otherwise use it for one lane's claim, and read every lane's rows.
CREATE INDEX pending_deliveries_due_idx ON pending_deliveries (due_at, endpoint_id) WHERE NOT parked AND attempts >= 0;
CREATE INDEX pending_deliveries_chain_idx ON pending_deliveries (endpoint_id, chain, position) WHERE chain IS NOT NULL;

CREATE TABLE pull_leases (
  delivery_id uuid PRIMARY KEY,
  endpoint_id uuid NOT NULL REFERENCES endpoints ON DELETE CASCADE ON UPDATE CASCADE,
  attempt_id uuid NOT NULL,
  expires_at timestamptz(3) NOT NULL,
  chain text COLLATE "C",
  delivery jsonb NOT NULL,
  handed jsonb
);
CREATE INDEX ON pull_leases (endpoint_id, chain);
CREATE INDEX ON pull_leases (expires_at);

CREATE TABLE dead_letters (
  delivery_id uuid PRIMARY KEY,
  endpoint_id uuid NOT NULL,
  tenant_id integer NOT NULL,
  replayed boolean NOT NULL DEFAULT false,
  cause text NOT NULL,
  event_type text NOT NULL,
  erased boolean NOT NULL DEFAULT false,
  buried_at timestamptz(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX ON dead_letters (tenant_id, replayed, delivery_id);
CREATE INDEX ON dead_letters (endpoint_id, replayed, delivery_id);
CREATE INDEX ON dead_letters (endpoint_id, buried_at) WHERE NOT replayed AND cause <> 'endpoint_disabled';

CREATE TABLE attempts (
  delivery_id uuid NOT NULL,
  id uuid NOT NULL,
  number integer NOT NULL,
  duration_ms real NOT NULL,
  http_status smallint,
  url text NOT NULL,
  request_headers json NOT NULL,
  format text,
  request_body bytea,
  response_headers json,
  response_body bytea,
  timing json NOT NULL,
  error_type text,
  error text,
  worker_name text NOT NULL,
  PRIMARY KEY (delivery_id, id)
) PARTITION BY RANGE (delivery_id);

CREATE TABLE tasks (
  id uuid PRIMARY KEY,
  kind task_kind NOT NULL,
  tenant_id integer REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  status task_status NOT NULL DEFAULT 'running',
  params jsonb NOT NULL,
  cursor jsonb,
  total integer NOT NULL DEFAULT 0,
  queued integer NOT NULL DEFAULT 0
);
CREATE INDEX ON tasks (tenant_id, kind, id);
CREATE INDEX ON tasks (status);

CREATE TABLE replay_items (
  task_id uuid NOT NULL,
  event_id uuid NOT NULL,
  source_id uuid NOT NULL,
  source text NOT NULL,
  endpoint_id uuid NOT NULL,
  ordering_key text COLLATE "C",
  sequence bigint,
  PRIMARY KEY (task_id, event_id, source_id)
);
CREATE INDEX ON replay_items (ordering_key, task_id, sequence) WHERE ordering_key IS NOT NULL;

CREATE TABLE notices (
  id uuid PRIMARY KEY,
  tenant_id integer NOT NULL,
  endpoint_id uuid,
  kind text NOT NULL,
  detail jsonb NOT NULL,
  mailed_at timestamptz(3),
  published_at timestamptz(3)
);
CREATE INDEX ON notices (tenant_id, id);
CREATE INDEX ON notices (id) WHERE mailed_at IS NULL;
CREATE INDEX ON notices (id) WHERE published_at IS NULL;

CREATE TABLE mailboxes (
  tenant_id integer NOT NULL REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  address text NOT NULL,
  notice_ids uuid[],
  due_at timestamptz(3) NOT NULL,
  tries integer NOT NULL DEFAULT 0,
  PRIMARY KEY (tenant_id, address)
);
CREATE INDEX ON mailboxes (due_at);

CREATE TABLE webhook_ips (
  address text PRIMARY KEY,
  used_from timestamptz(3) NOT NULL,
  used_until timestamptz(3)
);

CREATE TABLE processes (
  id uuid PRIMARY KEY,
  name text NOT NULL,
  role text NOT NULL,
  version text NOT NULL,
  key_ids text[],
  clock_offset_ms double precision NOT NULL,
  seen_at timestamptz(3) NOT NULL,
  archives boolean NOT NULL DEFAULT false
);

CREATE TABLE audit_entries (
  id uuid PRIMARY KEY,
  tenant_id integer REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  actor_type text NOT NULL,
  actor_id text NOT NULL,
  actor_name text NOT NULL,
  action text NOT NULL,
  target_id text NOT NULL,
  detail json NOT NULL
);
CREATE INDEX ON audit_entries (tenant_id, id);

CREATE TABLE kept_replies (
  id bytea PRIMARY KEY,
  fingerprint bytea NOT NULL,
  reply bytea,
  expires_at timestamptz(3) NOT NULL
);
CREATE INDEX ON kept_replies (expires_at);

CREATE TYPE rollup_grain AS ENUM ('minute', 'hour', 'day');

-- Rows live for seconds, so they are not worth compressing, and vacuum must not stall the statement that writes them.
CREATE TABLE rollup_deltas (
  id bigserial PRIMARY KEY,
  tenant_ids integer[],
  tallies text NOT NULL,
  ended bigint[]
) WITH (vacuum_truncate = false);
ALTER TABLE rollup_deltas ALTER COLUMN tallies SET STORAGE EXTERNAL;

CREATE TABLE tenant_rollups (
  start timestamptz(3) NOT NULL,
  tenant_id integer NOT NULL,
  grain rollup_grain NOT NULL,
  counts jsonb NOT NULL,
  PRIMARY KEY (tenant_id, grain, start)
) WITH (fillfactor = 80);
CREATE INDEX ON tenant_rollups (grain, start);

CREATE TABLE endpoint_rollups (
  start timestamptz(3) NOT NULL,
  tenant_id integer NOT NULL,
  grain rollup_grain NOT NULL,
  endpoint_id uuid NOT NULL,
  event_type text COLLATE "C" NOT NULL,
  counts jsonb NOT NULL,
  PRIMARY KEY (tenant_id, grain, start, endpoint_id, event_type)
) WITH (fillfactor = 80);
CREATE INDEX ON endpoint_rollups (grain, start);
