ALTER TABLE dead_letters ADD COLUMN dismissed_at timestamptz(3);
