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
      "Notices tell a tenant about failing, disabled and recovered endpoints, dead letters and old signing secrets.",
    permission: "read",
    query: z.strictObject({
      tenant: tenantId.optional(),
      endpoint_id: id("ep").optional(),
      kind: z.enum(NOTICE_KINDS).optional(),
      ...periodQuery,
      ...pageQuery,
    }),
    response: page(notice),
  }),
};
