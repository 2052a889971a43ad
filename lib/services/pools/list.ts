import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/services/service";
import { surveyPools } from "./survey";

export const listPools = service(operations.pools.list, async (_input, _caller, { db }) => ({
  data: await surveyPools(db),
}));
