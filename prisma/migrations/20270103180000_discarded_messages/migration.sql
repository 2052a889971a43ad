CREATE TABLE discarded_messages (
  id uuid PRIMARY KEY,
  source_id uuid NOT NULL,
  message_id text NOT NULL,
  UNIQUE (source_id, message_id)
);
