import { isAbsolute } from "node:path";
import { z } from "zod";
import type { AwsTarget } from "@/lib/platform/aws/client";
import { acceptsChainCredentials } from "@/lib/platform/aws/hosts";
import { StartupError } from "@/lib/platform/process/startup-error";

const BUCKET_URL = /^https?:\/\/[^/?#@\s]+(\/[\w.-]+)+\/?$/;

export const archiveVariables = z.object({
  HOOKHAUL_ARCHIVE: z
    .string()
    .refine(
      (location) => isAbsolute(location) || (BUCKET_URL.test(location) && URL.canParse(location)),
      "Give a folder's absolute path, or a URL with the bucket in its path, such as https://s3.eu-west-1.amazonaws.com/bucket/hookhaul.",
    )
    .optional(),
  HOOKHAUL_ARCHIVE_KEY_ID: z.string().optional(),
  HOOKHAUL_ARCHIVE_SECRET: z.string().optional(),
  HOOKHAUL_ARCHIVE_REGION: z.string().optional(),
});

export type ArchiveSettings = { folder: string } | AwsTarget;

export function archiveSettings(env: z.output<typeof archiveVariables>): ArchiveSettings | undefined {
  const { HOOKHAUL_ARCHIVE: location, HOOKHAUL_ARCHIVE_REGION: region } = env;
  const { HOOKHAUL_ARCHIVE_KEY_ID: accessKeyId, HOOKHAUL_ARCHIVE_SECRET: secretAccessKey } = env;
  if (!location) {
    if (!(accessKeyId ?? secretAccessKey ?? region)) return undefined;
    throw new StartupError(
      "Set HOOKHAUL_ARCHIVE to the bucket's URL, or unset the other HOOKHAUL_ARCHIVE_ settings.",
    );
  }
  if (isAbsolute(location)) return { folder: location };
  const bucket = { url: location, region };
  if (accessKeyId && secretAccessKey) return { ...bucket, credentials: { accessKeyId, secretAccessKey } };
  if (accessKeyId ?? secretAccessKey) {
    throw new StartupError("Set both HOOKHAUL_ARCHIVE_KEY_ID and HOOKHAUL_ARCHIVE_SECRET, or neither.");
  }
  if (acceptsChainCredentials("s3", location)) return bucket;
  throw new StartupError(
    "The bucket in HOOKHAUL_ARCHIVE is not on Amazon S3, so set HOOKHAUL_ARCHIVE_KEY_ID and HOOKHAUL_ARCHIVE_SECRET. " +
      "To use this server's AWS credentials there, set AWS_ENDPOINT_URL_S3 to the bucket's server.",
  );
}
