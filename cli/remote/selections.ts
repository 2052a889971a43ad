import { pluralize, print, printList, type OutputOptions } from "@/cli/common/output";
import { selectionOf } from "@/cli/common/selection";
import { stripControlCharacters } from "@/cli/launcher/readable-log";
import { RECEIVED_CSV_HEADER, receivedCsvLine } from "@/lib/contract/received-csv";
import type { Selection } from "@/lib/contract/schemas/selection";
import { connect } from "./connect";

export async function count(options: OutputOptions & Selection) {
  const summary = await connect().selections.summary(selectionOf(options));
  const { tenants, tenant_count, complete } = summary;
  if (options.json) print(options, summary, "");
  else
    await printList(options, [...tenants, { ...summary, tenant: "(all)" }], {
      tenant: (row) => row.tenant,
      total: (row) => row.total,
      pending: (row) => row.by_status.pending,
      delivered: (row) => row.by_status.delivered,
      "dead-lettered": (row) => row.by_status.dead_lettered,
      cancelled: (row) => row.by_status.cancelled,
    });
  if (tenants.length < tenant_count)
    console.error(`These are the ${tenants.length} largest of ${pluralize(tenant_count, "tenant")}.`);
  if (!complete)
    console.error("The period has too many deliveries to count them all. Narrow it with --since.");
}

export async function received(options: OutputOptions & Selection) {
  const rows = connect().selections.received({ ...selectionOf(options), limit: 1000 });
  // A rejected request must not leave a file that looks as if nobody received the events.
  await rows;
  if (!options.json) console.log(RECEIVED_CSV_HEADER.trimEnd());
  for await (const row of rows) print(options, row, stripControlCharacters(receivedCsvLine(row).trimEnd()));
}
