import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { readPoolStatuses } from "./status";

export const listPools = service(operations.pools.list, async (_input, _caller, { db }) => ({
  data: await readPoolStatuses(db),
}));
