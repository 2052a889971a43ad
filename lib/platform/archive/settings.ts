import { isAbsolute } from "node:path";
import { z } from "zod";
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

export interface BucketSettings {
  url: string;
  accessKeyId: string;
  secretAccessKey: string;
  region: string | undefined;
}

export type ArchiveSettings = { folder: string } | BucketSettings;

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
  if (accessKeyId && secretAccessKey) return { url: location, accessKeyId, secretAccessKey, region };
  throw new StartupError(
    "With a bucket in HOOKHAUL_ARCHIVE, also set HOOKHAUL_ARCHIVE_KEY_ID and HOOKHAUL_ARCHIVE_SECRET.",
  );
}
