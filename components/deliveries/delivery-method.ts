import type { AttemptResponse } from "@/lib/contract/schemas/delivery";
import { BATCH_SIZE_HEADER } from "@/lib/contract/schemas/batching-config";

/** A pull is logged under Hookhaul's own path, where a push has a whole URL. */
export const wasPulled = ({ url }: AttemptResponse) => url.startsWith("/");

/** How many events its request held, if that was a batch. */
export const batchSizeOf = ({ request_headers }: AttemptResponse) =>
  Number(request_headers[BATCH_SIZE_HEADER] ?? 0);

/** Whether the log has the whole of a request that could be sent again. */
export const canBeRepeated = (attempt: AttemptResponse) => !wasPulled(attempt) && batchSizeOf(attempt) === 0;
