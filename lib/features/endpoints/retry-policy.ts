import type { ConfigPatch } from "@/lib/contract/schemas/endpoint";
import { BACKOFF_KEYS, type RetryPolicy } from "@/lib/contract/schemas/endpoint-config";
import { withoutNulls } from "@/lib/features/common/merge-patch";

/** A policy has a schedule or a backoff, so a patch that names one of them removes the other. */
export function mergedRetryPolicy(stored: RetryPolicy | undefined, patch: ConfigPatch["retry_policy"]) {
  if (!patch) return patch;
  const kept = { ...stored };
  if (BACKOFF_KEYS.some((key) => patch[key] !== undefined)) delete kept.schedule_ms;
  if (patch.schedule_ms !== undefined) for (const key of BACKOFF_KEYS) delete kept[key];
  return withoutNulls({ ...kept, ...patch });
}
