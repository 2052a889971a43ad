DROP INDEX account_links_user_id_key;
CREATE INDEX account_links_user_id_idx ON account_links (user_id);

ALTER TABLE tenants ADD COLUMN failing_notice_after_s integer NOT NULL DEFAULT 3600;
