import { NOTICE_KINDS, NOTICE_TITLES, portalPathOf, type Notice } from "@/lib/contract/schemas/notice";
import { presentNotice, type NoticeRow } from "./notice-store";
import type { Settings } from "@/lib/platform/config/settings";
import { forHeader, formatUtc, oneLine } from "@/lib/platform/mail/text";
import { groupBy } from "@/lib/features/common/group-by";
import { portalUrlOf } from "@/lib/features/tenants/portal-url";

const MAX_SECTIONS = 25;
const MAX_NAME_LENGTH = 60;

const pluralize = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const severityRank = ({ kind }: NoticeRow) => NOTICE_KINDS.indexOf(kind);

/** Without the URL's path, which may hold a token. */
function endpointName({ endpoint_description, endpoint_id, endpoint_host }: Notice): string {
  const name = [...oneLine(endpoint_description ?? "")].slice(0, MAX_NAME_LENGTH).join("") || endpoint_id!;
  return endpoint_host ? `${name} (${endpoint_host})` : name;
}

/** `notices` must be sorted newest first. The email lists the worst-affected endpoints first. */
export function buildMailDigest(tenantName: string, notices: NoticeRow[], settings: Settings) {
  const byEndpoint = groupBy(notices, ({ endpointId, id }) => endpointId ?? id);
  const groups = [...byEndpoint.values()].sort(([a], [b]) => severityRank(a!) - severityRank(b!));
  const lead = presentNotice(groups[0]![0]!);
  const headline = NOTICE_TITLES[lead.kind] + (lead.endpoint_id ? `: ${endpointName(lead)}` : "");
  const more = notices.length > 1 ? `, and ${pluralize(notices.length - 1, "more notice")}` : "";
  const unlisted = groups.slice(MAX_SECTIONS).flat().length;

  const paragraphs = [
    `These notices are about the webhooks that ${settings.brand.name} sends to ${oneLine(tenantName)}.`,
    ...groups.slice(0, MAX_SECTIONS).map((group) => section(group, settings)),
    unlisted > 0 && `The portal has ${pluralize(unlisted, "more notice")}, under Notices.`,
    "To change who receives these emails, open Settings > Notifications in the portal.",
  ];
  return {
    subject: forHeader(`[${tenantName}] ${headline}${more}`),
    text: `${paragraphs.filter(Boolean).join("\n\n")}\n`,
  };
}

/** Lists the latest notice of each kind, oldest first. */
function section(group: NoticeRow[], settings: Settings): string {
  const latest = presentNotice(group[0]!);
  const names = [latest.endpoint_host, oneLine(latest.endpoint_description ?? ""), latest.endpoint_id];
  const lines = [...groupBy(group, ({ kind }) => kind)].reverse().map(([kind, same]) => {
    const { message, created_at } = presentNotice(same[0]!);
    const times = same.length > 1 ? `${same.length.toLocaleString("en")} times, last at ` : "";
    return `* ${NOTICE_TITLES[kind]} (${times}${formatUtc(created_at)}). ${message}`;
  });
  return [
    latest.endpoint_id && `Endpoint ${names.filter(Boolean).join(" | ")}`,
    ...lines,
    portalUrlOf(settings, latest.tenant, portalPathOf(latest)),
  ]
    .filter(Boolean)
    .join("\n");
}
