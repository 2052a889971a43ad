ALTER TYPE task_kind ADD VALUE 'cancellation';

ALTER TABLE tasks ADD COLUMN parent_id uuid;
CREATE UNIQUE INDEX tasks_parent_id_tenant_id_key ON tasks (parent_id, tenant_id);
