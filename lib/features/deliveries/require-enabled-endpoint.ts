import { HookhaulError } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import type { Endpoint } from "@/lib/platform/database/generated/client";

/** Refuses a replay to an endpoint whose deliveries would end at once, unsent. */
export function requireEnabledEndpoint(
  endpoint: Pick<Endpoint, "id" | "deletedAt" | "disabledReason">,
): void {
  const id = publicId("ep", endpoint.id);
  if (endpoint.deletedAt) {
    throw new HookhaulError(
      "conflict",
      `The endpoint ${id} was deleted. To send its events to another, replay to that one with "include": ["backfill"].`,
    );
  }
  if (endpoint.disabledReason !== null) {
    throw new HookhaulError(
      "conflict",
      `The endpoint ${id} is disabled. Enable it with POST /v1/endpoints/${id}/resume, then replay.`,
    );
  }
}
