CREATE TABLE holds (
  id uuid PRIMARY KEY,
  tenant_id integer REFERENCES tenants ON DELETE CASCADE ON UPDATE CASCADE,
  endpoint_id uuid REFERENCES endpoints ON DELETE CASCADE ON UPDATE CASCADE,
  event_type text,
  tag text,
  since_id uuid,
  until_id uuid,
  selection jsonb NOT NULL,
  reason text NOT NULL,
  created_by text NOT NULL
);

-- No foreign key: the rows of a released hold are unparked later, a page at a time.
ALTER TABLE pending_deliveries ADD COLUMN hold_id uuid;
CREATE INDEX pending_deliveries_hold_idx ON pending_deliveries (hold_id, endpoint_id, position) WHERE hold_id IS NOT NULL;

ALTER TABLE lanes ADD COLUMN hold_released_at timestamptz(3);
