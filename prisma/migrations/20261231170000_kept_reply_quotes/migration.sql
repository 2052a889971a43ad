ALTER TABLE kept_replies ADD COLUMN quotes uuid;
CREATE INDEX ON kept_replies (quotes);
