ALTER TABLE kept_replies ADD COLUMN locked_until timestamptz(3);
