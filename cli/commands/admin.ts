import type { Command } from "commander";
import { lazyActions, examples, addCommandGroup, JSON_OPTION } from "@/cli/common/options";

const USERS_TENANT = ["--tenant <id>", "the user's tenant; leave it out for an admin user"] as const;

export function addAdminCommands(program: Command): void {
  program
    .command("migrate")
    .description("create or update the database's tables, as every start does")
    .option(...JSON_OPTION)
    .addHelpText("after", examples("migrate"))
    .action(lazyActions(() => import("@/cli/admin/migrate"))("migrateDatabase"));

  const run = lazyActions(() => import("@/cli/admin/users"));
  const add = addCommandGroup(program, "admin", "create a user, a password reset link or an admin key");
  add(
    "create <email>",
    "add a user, and print the link that sets their password",
    "create you@example.com",
    "create ana@example.com --tenant acme",
  )
    .option(...USERS_TENANT)
    .option("--role <role>", "viewer, member, owner, support or admin; owner or admin unless given")
    .action(run("printInvitation"));
  add("reset-link <email>", "print a link that sets a user's password", "reset-link you@example.com")
    .option(...USERS_TENANT)
    .action(run("printResetLink"));
  add("key", "print a new API key with every scope", "key").action(run("printAdminKey"));
}
