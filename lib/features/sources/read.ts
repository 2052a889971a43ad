import { sources } from "@/lib/contract/operations/sources";
import { service } from "@/lib/features/common/service";
import { readSource, readSources } from "./store";

export const listSources = service(sources.list, async (_input, _caller, context) => ({
  data: await readSources(context),
}));

export const getSource = service(sources.get, ({ name }, _caller, context) => readSource(context, name));
