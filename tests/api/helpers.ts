import { expect } from "vitest";

/** A key of `tenant` (null for an admin key), with a client that uses it. */
export async function newKey(product, tenant, scopes = ["read", "manage"]) {
  const key = await product.admin.apiKeys.create({ name: "test", tenant, scopes });
  return { ...key, api: product.clientFor(key.key) };
}

/** The error of a call that must fail. */
export function refusal(call) {
  return call.then(
    (response) => expect.fail(`This was accepted: ${JSON.stringify(response)}`),
    (error) => error,
  );
}

export async function expectInvalid(call, field, message = /./) {
  const { status, errors } = await refusal(call);
  expect({ status, errors }).toEqual({
    status: 422,
    errors: [{ field, message: expect.stringMatching(message) }],
  });
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

/** How many of the calls ended in each way: "ok", or an error's code. */
export async function outcomes(count, call) {
  const tally = {};
  for (const outcome of await times(count, (n) =>
    call(n).then(
      () => "ok",
      ({ code }) => code,
    ),
  )) {
    tally[outcome] = (tally[outcome] ?? 0) + 1;
  }
  return tally;
}
