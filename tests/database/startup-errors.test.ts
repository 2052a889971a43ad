import { expect, test } from "vitest";
import { parseEnvironment } from "@/lib/platform/config/settings";
import { useProduct } from "@/tests/support";

const product = useProduct({ workers: 0 });

test("a full disk is named, in the API's response and at the start", async () => {
  const tenant = await product.newTenant();
  await product.sql(`
    CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN RAISE disk_full USING MESSAGE = 'could not extend file'; END $$;
    CREATE TRIGGER fail BEFORE INSERT ON events EXECUTE FUNCTION fail();
    CREATE TRIGGER fail BEFORE INSERT ON installation EXECUTE FUNCTION fail()`);
  await expect(tenant.publish()).rejects.toMatchObject({
    status: 503,
    message: expect.stringContaining("disk is full"),
  });
  await expect(product.hookhaul.startWorker()).rejects.toThrow(
    /ended with 1: Cannot use Postgres \(.*could not extend file.*\)\. The database's disk is full\. .*\n$/,
  );
});

test.each(["https://example.com/webhooks", "https://example.com/?a=1", "https://ana@example.com"])(
  "the public URL %s stops the start",
  (HOOKHAUL_PUBLIC_URL) => {
    expect(() => parseEnvironment({ HOOKHAUL_PUBLIC_URL })).toThrow(/HOOKHAUL_PUBLIC_URL.*under a path/);
  },
);

test("the public URL is written as a browser writes its origin", () => {
  expect(parseEnvironment({ HOOKHAUL_PUBLIC_URL: "https://Hooks.Example.com:443/" })).toMatchObject({
    HOOKHAUL_PUBLIC_URL: "https://hooks.example.com",
  });
});
