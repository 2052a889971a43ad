import { print, type OutputOptions } from "@/cli/common/output";
import type { Scope } from "@/lib/contract/permissions";
import { StartupError } from "@/lib/platform/process/startup-error";
import { connect } from "./connect";

export async function create(
  name: string,
  options: OutputOptions & { tenant?: string; admin?: true; endpoint?: string; scopes: Scope[] },
) {
  const { tenant, admin, endpoint, scopes } = options;
  const api = connect();
  if (scopes.includes("pull") && !endpoint) {
    throw new StartupError("A pull key is for one endpoint. Add --endpoint with that endpoint's id.");
  }
  if (!tenant && !admin && !endpoint && !(await api.me.get()).tenant) {
    throw new StartupError("Add --tenant, or --admin for a key with access to every tenant.");
  }
  const created = await api.apiKeys.create({
    name,
    scopes,
    tenant: admin ? null : tenant,
    endpoint_id: endpoint,
  });
  print(options, created, created.key);
}
