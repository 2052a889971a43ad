import { setTimeout as sleep } from "node:timers/promises";
import type { AttemptResponse } from "@/lib/contract/schemas/delivery";
import { ApiError, RawJson, type Client } from "@/sdk";
import { serve, startTokenServer } from "./servers";
import type { Stage } from "./stage";

const BACKLOG = 100;
const TOKEN_TIMEOUT_MS = 4000;

export interface Troublemaker {
  /** What shows that it has made its trouble. */
  sign: string;
  perSecond: number;
  /** Rejects on any reply but the expected one. */
  publish(isFirst: boolean): Promise<unknown>;
  hasShownSign(): Promise<boolean>;
  /** Nothing more of its own begins after this. */
  leave?(): Promise<unknown>;
}

/** Makes a troublemaker of a tenant, through the API and without running anything costly yet. */
export type Recruit = (stage: Stage, tenant: string) => Promise<Troublemaker>;

type Config = Parameters<Client["endpoints"]["create"]>[0]["config"];

type DeliveryFilter = Parameters<Client["deliveries"]["list"]>[0];

/** It enters with a backlog, which is what keeps the trouble going. */
function withBacklog(
  api: Client,
  { id, tenant }: { id: string; tenant: string },
  sign: string,
  shownBy: DeliveryFilter,
): Troublemaker {
  const event = { tenant, type: "trouble.made", data: {} };
  return {
    sign,
    perSecond: 1,
    publish: (isFirst) =>
      api.events.publishBatch({ events: Array.from({ length: isFirst ? BACKLOG : 1 }, () => event) }),
    hasShownSign: async () => (await api.deliveries.list({ ...shownBy, tenant, limit: 1 })).data.length > 0,
    leave: () => api.endpoints.pause({ id }),
  };
}

/** Its endpoint is on the bystanders' receiver, where anything of its own would arrive unasked and fail the run. */
function failingWith(sign: AttemptResponse["error_type"] & string, config: Config): Recruit {
  return async ({ api, origin }, tenant) => {
    const endpoint = await api.endpoints.create({ tenant, url: `${origin}/0`, event_types: ["*"], config });
    return withBacklog(api, endpoint, sign, { failed_with: sign });
  };
}

/** Publishes like those that fail, and is delivered to. It shows what any tenant costs. */
export const harmless: Recruit = async ({ api, keep }, tenant) => {
  const { origin } = keep(await serve((response) => response.end()));
  const endpoint = await api.endpoints.create({ tenant, url: origin, event_types: ["*"] });
  return withBacklog(api, endpoint, "delivered", { status: "delivered" });
};

function refusedFor(sign: string, schema: Record<string, unknown>, value: unknown): Recruit {
  const data = new RawJson(JSON.stringify(value));
  return async ({ api }, tenant) => {
    const type = `trouble.${tenant}`;
    await api.eventTypes.put({ name: type, validate: true });
    // A schema of its own has to be compiled anew.
    await api.eventTypes.putVersion({ name: type, version: "1", schema: { ...schema, title: tenant } });
    let isShown = false;
    return {
      sign,
      perSecond: 5,
      publish: () =>
        api.events.publish({ tenant, type, data }).then(
          () => Promise.reject(new Error(`An event of ${type} was accepted.`)),
          (error: unknown) => {
            if (!(error instanceof ApiError && [422, 429].includes(error.status))) throw error;
            isShown ||= error.message.includes(sign);
          },
        ),
      hasShownSign: async () => isShown,
    };
  };
}

export const endlessLoop = failingWith("transformation_timeout", {
  transformation: "($loop := function($n) { $loop($n + 1) }; $loop(0))",
});

export const endlessRegex = failingWith("transformation_timeout", {
  transformation: '$contains($pad("", 60, "a") & "!", /^(a+)+$/)',
});

/** Within the limits. The error that it ends in shows that it got there. */
export const longLoop = (turns: number) =>
  failingWith("transformation_error", {
    transformation: `($loop := function($n) { $n < ${turns} ? $loop($n + 1) : $error("Done") }; $loop(0))`,
  });

export const hugeBuffer = failingWith("transformation_memory", {
  transformation: '$base64encode($reduce([1..25], function($text, $n) { $text & $text }, "12345678"))',
});

export const hugeHeap = failingWith("transformation_memory", {
  transformation: '$map([1..1000], function($n) { $split($pad("", 500000, "a"), "") })',
});

/** One step fills the memory, so it cannot stop by itself even in its brief go. */
export const hugeJoin = failingWith("transformation_memory", {
  transformation: '($text := $pad("", 900000); $join([1..400].$text))',
});

/** Within the limit, but each run uses up its process. */
export const largeJoin = failingWith("transformation_error", {
  transformation: '($text := $pad("", 900000); $contains($join([1..120].$text), "?") or $error("Done"))',
});

/** Takes seconds to compile. The tenant's name in it keeps it out of the cache of patterns. */
export const hugePattern: Recruit = (stage, tenant) => {
  const pattern = `(?i)${tenant}${"[\\x{100}-\\x{1e000}]".repeat(1000)}`;
  return refusedFor("must match pattern", { pattern }, "x")(stage, tenant);
};

export const catastrophicPattern = (pattern: string) =>
  refusedFor("must match pattern", { pattern }, `${"a".repeat(50_000)}!`);

/** A check that compares every pair, from the end as Ajv does, finds these twins last. */
export const quadraticItems = (count: number) =>
  refusedFor(
    "duplicate items",
    { uniqueItems: true },
    Array.from({ length: count }, (_, n) => [n || 1]),
  );

const OPTIONS = 20_000;

/** Each item is the last of the options, so the check runs into its time limit. */
export const longEnum = refusedFor(
  "took over",
  { items: { enum: Array.from({ length: OPTIONS }, (_, n) => [n]) } },
  Array(OPTIONS).fill([OPTIONS - 1]),
);

const DEPTH = 40;
const levels = Array.from({ length: DEPTH }, (_, n) => ({
  anyOf: [0, 1].map(() => ({ $ref: `#/$defs/${n + 1}` })),
}));

export const nestedAnyOf = refusedFor(
  "simplify the schema",
  { if: { type: "string" }, then: { $ref: "#/$defs/0" }, $defs: { ...levels, [DEPTH]: { maxLength: 0 } } },
  "x",
);

export const hangingTokenServer: Recruit = async (stage, tenant) => {
  const { oauth2 } = stage.keep(await startTokenServer({ answers: false }));
  const config = {
    oauth2,
    timeout_ms: TOKEN_TIMEOUT_MS,
    max_concurrency: 200,
    circuit_breaker: false,
  } as const;
  const troublemaker = await failingWith("oauth2_failure", config)(stage, tenant);
  return { ...troublemaker, leave: () => troublemaker.leave!().then(() => sleep(TOKEN_TIMEOUT_MS)) };
};
