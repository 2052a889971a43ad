import { expect, test } from "vitest";
import { startProduct } from "@/tests/support";
import { newUser, cookieClient } from "@/tests/support/users";

test("signing in to one account does not reset the failed attempts of another with the same email address", async () => {
  const product = await startProduct({ workers: 0 });
  const admin = await newUser(product, "admin", undefined, { password: "the admin's password" });
  const owner = await newUser(product, "owner", await product.newTenant());
  const twin = (await owner.call("POST", "/v1/users", { email: admin.email, role: "viewer" })).json;
  const setPassword = async (password) =>
    cookieClient(product).accept((await owner.call("POST", `/v1/users/${twin.id}/links`)).json, { password });

  await setPassword("a wrong guess at it");
  for (let n = 0; n < 10; n++) {
    expect((await cookieClient(product).signIn(admin.email, "a wrong guess at it")).status).toBe(200);
  }
  await setPassword("the admin's password");
  const response = await cookieClient(product).signIn(admin.email, "the admin's password");
  expect(response.status).toBe(200);
  expect(response.json.accounts).toBeUndefined();
});
