import type { Command } from "commander";
import { examples } from "@/cli/common/options";

export function addMaintenanceCommands(program: Command): void {
  program
    .command("doctor")
    .description("check settings, versions, clocks, partitions and keys; exits with 1 on a fault")
    .action(async () => (await import("@/cli/admin/doctor")).runDoctor());
  program
    .command("backup <folder>")
    .description("write the private database to a new folder")
    .addHelpText("after", examples("backup /backups/hookhaul-2026-07-01"))
    .action(async (folder: string) => (await import("@/cli/admin/backup/backup")).backUp(folder));
  program
    .command("restore <folder>")
    .description("restore the private database from a backup into an empty data folder")
    .addHelpText("after", examples("restore /backups/hookhaul-2026-07-01"))
    .action(async (folder: string) => (await import("@/cli/admin/backup/restore")).restore(folder));
  program
    .command("reseal")
    .description("re-encrypt stored secrets from HOOKHAUL_SECRET_PREVIOUS to HOOKHAUL_SECRET")
    .action(async () => (await import("@/cli/admin/reseal")).printReseal());
  program
    .command("webhook-ips [addresses...]")
    .description("show the published source IP addresses, or announce a complete new list 48 hours ahead")
    .option("--now", "apply the change immediately, without the 48-hour notice")
    .addHelpText("after", examples("webhook-ips", "webhook-ips 203.0.113.7 2001:db8::/64"))
    .action(async (addresses: string[], { now = false }: { now?: boolean }) =>
      (await import("@/cli/admin/webhook-ips")).printWebhookIps(addresses, now),
    );
}
