import { expect, test } from "vitest";
import {
  alice,
  bob,
  endpointOf,
  root,
  secureReceiver,
  tokenServer,
} from "@/tests/http-client/secured-support";
import { useProduct } from "@/tests/support";
import { expectAccessible, expectPage, openPortal, useBrowser } from "./support";

const product = useProduct({ workers: 0 });
const newPage = useBrowser(product);

test("the portal configures mutual TLS, OAuth2 and HTTP/2, and shows an error beside its field", async () => {
  const [receiver, { oauth2 }] = [await secureReceiver(), await tokenServer()];
  const endpoint = await endpointOf(product, receiver, {});
  const page = await newPage({ expectedErrors: /422/ });
  await openPortal(product, endpoint.tenant, { page, path: `/portal/endpoints/${endpoint.id}?tab=settings` });
  for (const section of ["TLS certificates", "OAuth2", "HTTP/2 and redirects"])
    await page.getByText(section, { exact: true }).click();
  await page.getByLabel("Send an access token").selectOption("on");
  await page.getByLabel("Protocol").selectOption("on");
  const typed = {
    "Client certificate": alice.cert,
    "Client private key": bob.key,
    "Private certificate authority": root.cert,
    "Token URL": oauth2.token_url,
    "Client ID": oauth2.client_id,
    "Client secret": oauth2.client_secret,
  };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label).fill(text);
  const [key, save] = [
    page.getByLabel("Client private key"),
    page.getByRole("button", { name: "Save changes" }),
  ];
  await save.click();
  await expectPage(key).toHaveAccessibleDescription(/does not belong/);
  await expectAccessible(page, "main");
  await key.fill(alice.key);
  await save.click();
  await expectPage(key).toBeDisabled();
  await expectPage(page.getByLabel("Client secret")).toBeDisabled();
  await expectPage(page.getByRole("button", { name: "Replace" })).toHaveCount(2);

  await endpoint.test();
  expect(receiver.seen).toMatchObject([
    { client: "alice", httpVersion: "2.0", headers: { authorization: "Bearer hooks-token-1" } },
  ]);
});
