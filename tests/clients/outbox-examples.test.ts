import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { PAGES } from "@/tests/docs/pages";
import { cached, toolchain } from "@/tests/harness/toolchains";
import { eventsOf, newOutbox, newSource } from "@/tests/sources/support";
import { useSharedProduct } from "@/tests/support";

const PSYCOPG = "psycopg[binary]==3.2.10";
const PGX = "github.com/jackc/pgx/v5@v5.7.5";

const product = useSharedProduct();
const cwd = mkdtempSync(join(tmpdir(), "outbox-"));
afterAll(() => rmSync(cwd, { recursive: true }));

/** Each runs the manual's example for an order whose id is a number. tests/sources runs those for pg and Prisma. */
const PROGRAMS = {
  async python(example, url) {
    const run = toolchain("python3", { conda: "python", apt: "python3-venv", brew: "python" }, cwd);
    const venv = await cached(PSYCOPG, async (folder) => {
      await run("python3", ["-m", "venv", folder]);
      await run(join(folder, "bin", "pip"), ["install", "--quiet", PSYCOPG]);
    });
    const program = [
      "import json, sys, psycopg",
      'connection, order = psycopg.connect(sys.argv[1]), {"id": 1042, "city": "Zürich"}',
      example,
    ];
    await run(join(venv, "bin", "python"), ["-c", program.join("\n"), url]);
  },

  async go(example, url) {
    const run = toolchain("go", { conda: "go", apt: "golang-go", brew: "go" }, cwd);
    const imports = ["context", "database/sql", "encoding/json", "fmt", "os"];
    writeFileSync(
      join(cwd, "main.go"),
      `package main
      import (${imports.map((name) => `"${name}"`).join(";")}; _ "github.com/jackc/pgx/v5/stdlib")
      type Order struct { ID int64 \`json:"id"\`; City string \`json:"city"\` }
      func pay(ctx context.Context, order Order) error {
        db, _ := sql.Open("pgx", os.Args[1])
        tx, err := db.BeginTx(ctx, nil)
        if err != nil { return err }
        ${example}
        if err != nil { return err }
        return tx.Commit()
      }
      func main() {
        if err := pay(context.Background(), Order{1042, "Zürich"}); err != nil { panic(err) }
      }`,
    );
    await run("go", ["mod", "init", "example"]);
    await run("go", ["get", PGX]);
    await run("go", ["run", "-mod=mod", ".", url], { CGO_ENABLED: "0" });
  },
};

test.each(Object.keys(PROGRAMS))("the manual's outbox insert in %s publishes its event", async (name) => {
  const [tenant, outbox] = await Promise.all([product.newTenant(), newOutbox()]);
  await outbox.sql("CREATE TABLE orders (id bigint, status text)");
  await newSource(product, outbox.settings);
  const { blocks } = PAGES.find(({ path }) => path === "docs/sources.md");
  const { code } = blocks.find(({ language }) => language === name);

  await PROGRAMS[name](code.replaceAll("acme", tenant.id), outbox.url);
  await outbox.drained();
  const events = await eventsOf(product, tenant);
  expect(events).toMatchObject([{ type: "order.paid", ordering_key: "1042" }]);
  expect(JSON.parse(events[0].data)).toEqual({ id: 1042, city: "Zürich" });
});
