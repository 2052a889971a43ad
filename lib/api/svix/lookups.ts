import { publicId } from "@/lib/contract/ids";
import type { Caller, Context } from "@/lib/features/common/service";
import { findAppEndpoint } from "@/lib/features/svix/endpoints";
import { findMessage } from "@/lib/features/svix/messages";

export type Params<Key extends string> = Record<"app_id" | Key, string>;

export const endpointOf = (
  { app_id, endpoint_id }: Params<"endpoint_id">,
  { actor }: Caller,
  { db }: Context,
) => findAppEndpoint(db, actor, app_id, endpoint_id);

/** The id that Hookhaul's own services take. */
export const endpointIdOf = async (...request: Parameters<typeof endpointOf>) =>
  publicId("ep", (await endpointOf(...request)).id);

export const messageOf = ({ app_id, msg_id }: Params<"msg_id">, { actor }: Caller, { db }: Context) =>
  findMessage(db, actor, app_id, msg_id);
