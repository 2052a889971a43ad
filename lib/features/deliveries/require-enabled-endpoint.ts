import { conflict } from "@/lib/contract/errors";
import { publicId } from "@/lib/contract/ids";
import type { Endpoint } from "@/lib/platform/database/generated/client";

/** A replay to a deleted or disabled endpoint would end immediately without being sent. */
export function requireEnabledEndpoint(
  endpoint: Pick<Endpoint, "id" | "deletedAt" | "disabledReason">,
): void {
  const id = publicId("ep", endpoint.id);
  if (endpoint.deletedAt) {
    throw conflict(
      `The endpoint ${id} was deleted. To send its events to another endpoint, create a replay for that endpoint with "include": ["backfill"].`,
    );
  }
  if (endpoint.disabledReason !== null) {
    throw conflict(
      `The endpoint ${id} is disabled. Enable it with POST /v1/endpoints/${id}/resume, then replay.`,
    );
  }
}
