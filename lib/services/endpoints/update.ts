import { operations } from "@/lib/contract/operations";
import { configOf } from "@/lib/engine/endpoint";
import { askForRechain, askForSwitch } from "@/lib/engine/sql/rechain";
import { changesBetween } from "@/lib/services/merge-patch";
import { service } from "@/lib/services/service";
import { setEventTypes } from "@/lib/services/subscriptions/record";
import { reroute } from "@/lib/services/tenants/record";
import { checkTransformation } from "@/lib/services/transformations/run";
import { presentEndpoint } from "./present";
import { changeEndpoint } from "./record";
import { changedSecurity } from "./security";
import { columnsOf, patchSetup, setupOf, type Setup } from "./setup";
import { differInOrigin } from "./url";
import { NOT_YET_VERIFIED, verify } from "./verify";

export const updateEndpoint = service(operations.endpoints.update, async (patch, caller, context) => {
  const { actor } = caller;
  await checkTransformation(context, actor, patch.config?.transformation);
  const { saved, verifies } = await changeEndpoint(context, actor, patch.id, async (change) => {
    const { endpoint, transaction } = change;
    await caller.withEndpoint?.(transaction, endpoint.id);
    const before = setupOf(context, endpoint);
    const after = patchSetup(context, before, patch);
    const changes = changesBetween(before, after);
    const resubscribed =
      patch.event_types && (await setEventTypes(transaction, endpoint.id, patch.event_types));
    if (!resubscribed && Object.keys(changes).length === 0) return { saved: endpoint, verifies: false };

    const retargeted = ["kind", "url", "credentials", "headers", "security"].some((key) => key in changes);
    const mayNowPass = endpoint.unverifiedReason !== null && (retargeted || "verification" in changes);
    const check = after.kind === "push" ? after.verification : null;
    const verifies = check !== null && (mayNowPass || isUnproven(before, after));
    if (verifies) await context.quotas.spendManualSend(caller);
    const unverifiedReason = check && (verifies ? NOT_YET_VERIFIED : endpoint.unverifiedReason);
    await change.write({ ...columnsOf(context, endpoint.id, after), unverifiedReason });

    const reordered =
      configOf(context.settings, after).ordering !== configOf(context.settings, before).ordering;
    if (reordered) await askForRechain(transaction, endpoint.id);
    if (changes.kind) await askForSwitch(transaction, endpoint.id);
    if (reordered || resubscribed) await reroute(transaction, endpoint.tenantId);
    await change.touchLane({ mend: retargeted || changes.paused === false });

    const { headers, credentials, signing: _signing, security, verification, ...plain } = changes;
    await change.audit("endpoint.updated", {
      ...plain,
      event_types: resubscribed ? patch.event_types : undefined,
      verify_url: verification === undefined ? undefined : (patch.verify_url ?? false),
      header_names: headers && Object.keys(headers),
      security_changes: "security" in changes ? changedSecurity(before.security, security) : undefined,
      url_credentials: credentials === null ? "removed" : credentials && "set",
    });
    return { saved: await change.reload(), verifies };
  });
  return presentEndpoint(context, verifies ? await verify(context, actor, saved) : saved, actor);
});

function isUnproven(before: Setup, after: Setup): boolean {
  if (before.kind === "pull") return true;
  // Standard Webhooks asks for a new handshake after any change of URL.
  if (after.verification === "handshake")
    return before.verification !== "handshake" || before.url !== after.url;
  return before.verification === null || differInOrigin(before.url, after.url);
}
