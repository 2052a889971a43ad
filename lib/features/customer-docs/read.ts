import type { CustomerDocs } from "@/lib/contract/customer-docs";
import { LIMITS } from "@/lib/contract/limits";
import { retryDelayMs } from "@/lib/pipeline/delivery/retries/retry-delay";
import type { Runtime } from "@/lib/platform/process/runtime";

const WITHOUT_JITTER = 0.5;

/** The same for every reader, so an admin sees no internal types either. */
export async function readCustomerDocs({ db, settings }: Runtime): Promise<CustomerDocs> {
  const { format, timeout_ms, transformation, retry_policy } = settings.endpointDefaults;
  const shared = { deprecated: true, example: true };
  const versions = { select: { version: true, schema: true, ...shared }, orderBy: { id: "desc" } } as const;
  return {
    event_types: await db.prisma.eventType.findMany({
      where: { internal: false },
      select: { name: true, description: true, ...shared, versions },
      orderBy: { name: "asc" },
    }),
    defaults: {
      format,
      timeout_ms,
      transforms: Boolean(transformation),
      retry_delays_ms: Array.from({ length: LIMITS.attemptsPerPolicy }, (_, spent) =>
        retryDelayMs(retry_policy, spent, WITHOUT_JITTER),
      ).filter((delay) => delay !== undefined),
      retries_client_errors: retry_policy.on_client_error !== "fail",
    },
  };
}
