ALTER TABLE "tenants" ADD COLUMN "suspended_at" TIMESTAMPTZ(3), ADD COLUMN "suspension_ended_at" TIMESTAMPTZ(3);

-- The start of a current suspension was not stored, so everything that the tenant has pending counts as held by it.
UPDATE "tenants" SET "suspended_at" = "created_at" WHERE "status" = 'suspended';

ALTER TABLE "attempts" ADD COLUMN "missed_by" TEXT;
