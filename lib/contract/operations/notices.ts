import { z } from "zod";
import { operation } from "@/lib/contract/operation";
import { notice, NOTICE_KINDS } from "@/lib/contract/schemas/notice";
import { id, page, pageQuery, periodQuery, tenantId } from "@/lib/contract/schemas/primitives";

export const notices = {
  list: operation({
    method: "GET",
    path: "/v1/notices",
    summary: "List notices",
    description:
      "What a tenant should hear of: an endpoint that fails, is disabled or recovers, dead letters, an old secret.",
    permission: "read",
    query: z.strictObject({
      tenant: tenantId.optional(),
      endpoint_id: id("ep").optional(),
      kind: z.enum(NOTICE_KINDS).optional(),
      ...periodQuery,
      ...pageQuery,
    }),
    status: 200,
    response: page(notice),
  }),
};
