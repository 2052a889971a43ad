import { expect, test } from "vitest";
import { BIN, expectRefusal, hookhaul, run, scratchFolder } from "@/tests/launcher/launch";
import { useProduct } from "@/tests/support";
import { cookieClient } from "@/tests/support/users";

const product = useProduct({ workers: 0 });

const command = (...args) =>
  run(scratchFolder(), [process.execPath, BIN, ...args], {
    ...product.hookhaul.settings,
    HOOKHAUL_PUBLIC_URL: product.hookhaul.url,
  });
const printedLink = async (...args) => ({ url: (await command(...args).ended).stdout.trim() });

test("each start prints a setup link until one of them has made an admin", async () => {
  const [web, launcher] = [command("web"), command("start")];
  await launcher.ready();
  await expect.poll(() => web.output.stderr).toContain("/setup#");
  const links = [web.output.stderr, launcher.output.stdout].map((text) => ({
    url: /http\S+setup#\S+/.exec(text)[0],
  }));
  expect((await cookieClient(product).accept(links[0])).json.errors[0].field).toBe("email");
  const responses = await Promise.all(
    links.map((link, n) => cookieClient(product).accept(link, { email: `a${n}@example.com` })),
  );
  expect(responses.map(({ status }) => status).sort()).toEqual([200, 404]);

  const later = command("start");
  await later.ready();
  expect(later.output.stdout).toContain(`${product.hookhaul.url}/sign-in`);
  expect(later.output.stdout).not.toContain("/setup");
});

test("the command line invites a user and resets a password", async () => {
  const { id } = await product.newTenant();
  const ana = cookieClient(product);
  await ana.accept(await printedLink("admin", "create", "ana@example.com", "--tenant", id));
  expect((await ana.me()).json).toMatchObject({ role: "owner", tenant: { id } });
  await ana.accept(await printedLink("admin", "reset-link", "Ana@example.com", "--tenant", id), {
    password: "a new password",
  });
  expect((await cookieClient(product).signIn("ana@example.com", "a new password")).status).toBe(200);
  await Promise.all([
    expectRefusal(command("admin", "reset-link", "ana@example.com"), /add --tenant/),
    expectRefusal(command("admin", "create", "ana"), /Give an address/),
  ]);
});

test("half of a pair of settings stops the start", async () => {
  const env = { ...product.hookhaul.settings, HOOKHAUL_ADMIN_EMAIL: "ana@example.com" };
  await expectRefusal(hookhaul(scratchFolder(), "web", env), /Set HOOKHAUL_ADMIN_PASSWORD/);
});
