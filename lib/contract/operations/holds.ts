import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { hold, newHold } from "@/lib/contract/schemas/hold";
import { id } from "@/lib/contract/schemas/primitives";

const byId = { path: "/v1/holds/{id}", params: z.object({ id: id("hld") }) };

export const holds = {
  create: operation({
    method: "POST",
    path: "/v1/holds",
    summary: "Hold deliveries",
    description:
      "Stops the deliveries that match, both pending ones and those created later, within two seconds. Publishing continues. Held deliveries use no retries, and keep their order.",
    permission: "administer",
    body: newHold,
    status: 201,
    response: hold,
  }),
  list: operation({
    method: "GET",
    path: "/v1/holds",
    summary: "List holds",
    description: "Returns every hold that is in place, newest first.",
    permission: "monitor",
    response: z.object({ data: z.array(hold) }),
  }),
  get: operation({
    ...byId,
    method: "GET",
    summary: "Get a hold",
    permission: "monitor",
    response: hold,
  }),
  release: operation({
    ...byId,
    method: "DELETE",
    summary: "Release a hold",
    description:
      "Its deliveries are sent in order, within each endpoint's limits, unless another hold matches them. While an admin's cancellation is running for its tenants, the response is a 409.",
    permission: "administer",
  }),
};
