import type { AttemptResponse, DeliveryResponse } from "@/lib/contract/schemas/delivery";
import { BATCH_SIZE_HEADER } from "@/lib/contract/schemas/batching-config";

/** A pull attempt is logged with a Hookhaul path, and a push attempt with an absolute URL. */
export const wasPulled = ({ url }: Pick<AttemptResponse, "url">) => url.startsWith("/");

/** Zero unless the request was a batch. */
export const batchSizeOf = ({ request_headers }: AttemptResponse) =>
  Number(request_headers[BATCH_SIZE_HEADER] ?? 0);

/** Only a single pushed event has its complete request in the log. */
export const canCopyAsCurl = (attempt: AttemptResponse) => !wasPulled(attempt) && batchSizeOf(attempt) === 0;

/** The URL of the latest attempt, unless the receiver pulled the delivery. */
export const sentTo = ({ last_attempt_url: url }: DeliveryResponse): string | undefined =>
  url && !wasPulled({ url }) ? url : undefined;
