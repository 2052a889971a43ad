import { print, printFields, type OutputOptions } from "@/cli/common/output";
import { connect } from "./connect";

export async function put(id: string, name: string, options: OutputOptions & { set?: object }) {
  printFields(options, await connect().tenants.put({ ...options.set, id, name }));
}

export async function portalLink(id: string, options: OutputOptions & { role?: "member" | "viewer" }) {
  const link = await connect().tenants.createPortalLink({ id, role: options.role });
  print(options, link, link.url);
}
