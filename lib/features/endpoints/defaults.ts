import { operations } from "@/lib/contract/operations";
import { service } from "@/lib/features/common/service";

export const getEndpointDefaults = service(
  operations.endpoints.defaults,
  async (_input, _caller, { settings }) => settings.endpointDefaults,
);
