ALTER TABLE "endpoints" ADD COLUMN "svix_header_digests" TEXT[] DEFAULT ARRAY[]::TEXT[];
