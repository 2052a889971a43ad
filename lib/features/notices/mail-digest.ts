import { NOTICE_KINDS, NOTICE_TITLES, portalPathOf } from "@/lib/contract/schemas/notice";
import { presentNotice, type NoticeRow } from "./notice-store";
import { formatUtc } from "./notice-text";
import type { Settings } from "@/lib/platform/config/settings";

const MOST_SUBJECTS = 25;

/** What a user typed cannot start a line of its own, or turn the text after it around. */
const oneLine = (text: string) => text.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, " ").trim();

/** A mail reader would decode whatever looks like an encoded word. */
const forHeader = (text: string) => oneLine(text).replaceAll("=?", "= ?");

const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const gravity = ({ kind }: NoticeRow) => NOTICE_KINDS.indexOf(kind);

/** One plain-text mail for a tenant's notices, which come newest first. The gravest endpoints lead. */
export function buildMailDigest(tenantName: string, notices: NoticeRow[], { brand, publicUrl }: Settings) {
  const bySubject = new Map<string, NoticeRow[]>();
  for (const notice of notices) {
    const subject = notice.endpointId ?? notice.id;
    if (!bySubject.has(subject)) bySubject.set(subject, []);
    bySubject.get(subject)!.push(notice);
  }
  const groups = [...bySubject.values()].sort(([a], [b]) => gravity(a!) - gravity(b!));
  const lead = presentNotice(groups[0]![0]!);
  const headline = NOTICE_TITLES[lead.kind] + (lead.endpoint_host ? `: ${lead.endpoint_host}` : "");
  const more = notices.length > 1 ? `, and ${counted(notices.length - 1, "more notice")}` : "";
  const unlisted = groups.slice(MOST_SUBJECTS).flat().length;

  const paragraphs = [
    `About the webhooks that ${brand.name} sends to ${oneLine(tenantName)}:`,
    ...groups.slice(0, MOST_SUBJECTS).map((group) => section(group, publicUrl)),
    unlisted > 0 && `The portal has ${counted(unlisted, "more notice")}, under Notices.`,
    "To change who gets these mails, open the portal's Settings, and then Notifications.",
  ];
  return {
    subject: forHeader(`[${tenantName}] ${headline}${more}`),
    text: `${paragraphs.filter(Boolean).join("\n\n")}\n`,
  };
}

/** The latest notice of each kind, in the order in which they came. */
function section(group: NoticeRow[], publicUrl: string | undefined): string {
  const latest = presentNotice(group[0]!);
  const names = [latest.endpoint_host, oneLine(group[0]!.description ?? ""), latest.endpoint_id];
  const lines = [...new Set(group.map(({ kind }) => kind))].reverse().map((kind) => {
    const same = group.filter((notice) => notice.kind === kind);
    const { message, created_at } = presentNotice(same[0]!);
    const times = same.length > 1 ? `${same.length.toLocaleString("en")} times, last at ` : "";
    return `* ${NOTICE_TITLES[kind]} (${times}${formatUtc(created_at)}). ${message}`;
  });
  return [
    latest.endpoint_id && `Endpoint ${names.filter(Boolean).join(" | ")}`,
    ...lines,
    publicUrl && publicUrl + portalPathOf(latest),
  ]
    .filter(Boolean)
    .join("\n");
}
