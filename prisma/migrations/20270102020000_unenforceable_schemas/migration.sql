ALTER TABLE event_type_versions ADD COLUMN unenforceable_reason text;
