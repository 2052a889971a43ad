import { cellOf, print, printFields, printList, type OutputOptions } from "@/cli/common/output";
import { outageOf } from "@/lib/contract/health";
import type { ConfigPatch, EndpointResponse } from "@/lib/contract/schemas/endpoint";
import { connect } from "./connect";

interface Settings extends OutputOptions {
  types?: string[];
  description?: string;
  config?: ConfigPatch;
}

export function list({
  json,
  ...filter
}: OutputOptions & { tenant?: string; status?: EndpointResponse["status"] }) {
  return printList({ json }, connect().endpoints.list({ ...filter, limit: 250 }), {
    id: (endpoint) => endpoint.id,
    tenant: (endpoint) => endpoint.tenant,
    status: (endpoint) =>
      endpoint.status === "active" && outageOf(endpoint) ? "active (failing)" : endpoint.status,
    types: (endpoint) => [...endpoint.event_types, ...endpoint.filtered_event_types],
    url: (endpoint) => endpoint.url ?? "(pull)",
  });
}

export async function get(id: string, options: OutputOptions) {
  printFields(options, await connect().endpoints.get({ id }));
}

export async function create(
  url: string,
  options: Settings & { types: string[]; tenant?: string; secret?: string; paused?: true },
) {
  const { json, types, ...fields } = options;
  const created = await connect().endpoints.create({ ...fields, url, event_types: types });
  const { id, status, secret } = created;
  printFields(options, json ? created : { id, status, secret });
}

export async function update(id: string, { json, types, ...fields }: Settings & { url?: string }) {
  printFields({ json }, await connect().endpoints.update({ ...fields, id, event_types: types }));
}

export async function remove(id: string, options: OutputOptions) {
  await connect().endpoints.delete({ id });
  print(options, { id, deleted: true }, `Deleted ${id}.`);
}

const setPaused = (action: "pause" | "resume") => async (ids: string[], options: OutputOptions) => {
  const api = connect();
  for (const id of ids) {
    const endpoint = await api.endpoints[action]({ id });
    print(options, endpoint, `${id} is ${endpoint.status}.`);
  }
};

export const pause = setPaused("pause");
export const resume = setPaused("resume");

export async function secret(id: string, options: OutputOptions) {
  const response = await connect().endpoints.secret({ id });
  print(options, response, cellOf(response.secret));
}

export async function rotateSecret(id: string, options: OutputOptions & { revokeOld?: true }) {
  const response = await connect().endpoints.rotateSecret({ id, grace_s: options.revokeOld && 0 });
  print(options, response, response.secret);
}

export async function test(id: string, options: OutputOptions & { type?: string }) {
  const attempt = await connect().endpoints.test({ id, type: options.type });
  const { error, http_status, duration_ms } = attempt;
  print(
    options,
    attempt,
    cellOf(error ?? `The receiver responded with ${http_status} in ${Math.round(duration_ms)} ms.`),
  );
  if (attempt.error_type) process.exitCode = 1;
}
