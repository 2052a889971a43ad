import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";
import { readSource, readSources } from "./store";

export const listSources = service(operations.sources.list, async (_input, _caller, context) => ({
  data: await readSources(context),
}));

export const getSource = service(operations.sources.get, ({ name }, _caller, context) =>
  readSource(context, name),
);
