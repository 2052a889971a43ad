import { print, printFields, printList, type OutputOptions } from "@/cli/common/output";
import { connect } from "./connect";

export function list(options: OutputOptions) {
  return printList(options, connect().tenants.list({ limit: 250 }), {
    id: (tenant) => tenant.id,
    status: (tenant) => tenant.status,
    name: (tenant) => tenant.name,
  });
}

export async function get(id: string, options: OutputOptions) {
  printFields(options, await connect().tenants.get({ id }));
}

export async function put(id: string, name: string, options: OutputOptions & { set?: object }) {
  printFields(options, await connect().tenants.put({ ...options.set, id, name }));
}

export async function remove(id: string, options: OutputOptions) {
  await connect().tenants.delete({ id });
  print(options, { id, deleted: true }, `Deleted ${id}.`);
}

export async function portalLink(id: string, options: OutputOptions & { role?: "member" | "viewer" }) {
  const link = await connect().tenants.createPortalLink({ id, role: options.role });
  print(options, link, link.url);
}
