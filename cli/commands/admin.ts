import type { Command } from "commander";

export function addAdminCommands(program: Command): void {
  program
    .command("admin-key")
    .description("print a new API key with every scope")
    .action(async () => (await import("@/cli/admin-key")).printAdminKey());
  program
    .command("invite <email>")
    .description("print an invitation for a new user")
    .option("--tenant <id>", "the user's tenant; leave it out for an admin user")
    .option("--role <role>", "viewer, member, owner, support or admin; owner or admin unless given")
    .action(async (email: string, options: { role?: string; tenant?: string }) =>
      (await import("@/cli/users")).printInvitation(email, options),
    );
  program
    .command("reset-link <email>")
    .description("print a link that sets a user's password")
    .option("--tenant <id>", "the user's tenant; leave it out for an admin user")
    .action(async (email: string, options: { tenant?: string }) =>
      (await import("@/cli/users")).printResetLink(email, options),
    );
}
