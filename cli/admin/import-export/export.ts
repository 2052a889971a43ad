import { writeFile } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { withServices } from "@/cli/admin/database";
import { pluralize, jsonLine, print, type OutputOptions } from "@/cli/common/output";
import { csvHeader } from "@/lib/contract/csv";
import { StartupError } from "@/lib/platform/process/startup-error";
import { COLUMNS, csvLineOf } from "./columns";
import { exportRows } from "@/lib/features/import-export/export";

interface Options extends OutputOptions {
  format?: "csv" | "jsonl";
  tenant?: string;
}

export async function exportFile(file: string | undefined, options: Options): Promise<void> {
  const { format = /\.csv$/i.test(file ?? "") ? "csv" : "jsonl" } = options;
  const { rows, ...summary } = await withServices((caller, context) =>
    exportRows(options.tenant, caller, context),
  );
  const lines =
    format === "csv" ? [csvHeader(COLUMNS), ...rows.map(csvLineOf)] : rows.map((row) => `${jsonLine(row)}\n`);
  if (!file || file === "-") return pipeline(lines, process.stdout).catch(cannotWrite("standard output"));
  await writeFile(file, lines.join(""), { flag: "wx", mode: 0o600 }).catch(cannotWrite(file));
  const counts = `${pluralize(summary.tenants, "tenant")} and ${pluralize(summary.endpoints, "endpoint")}`;
  print(options, summary, `Wrote ${counts} to ${file}. The file contains their secrets, so keep it safe.`);
}

const cannotWrite =
  (target: string) =>
  ({ code, message }: NodeJS.ErrnoException) => {
    throw new StartupError(
      code === "EEXIST"
        ? `${target} already exists. Remove that file, or choose another name.`
        : `Cannot write to ${target} (${message}).`,
    );
  };
