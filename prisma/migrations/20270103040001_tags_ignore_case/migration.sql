-- The expression lowercases each tag. An index may use only immutable functions, and the cast of an array to text is not.
DROP INDEX events_tags_idx;
CREATE INDEX events_tags_idx ON events USING gin (tsvector_to_array(lower(array_to_tsvector(tags)::text)::tsvector))
  WHERE tags IS NOT NULL;
