import type { Command } from "commander";
import type { Columns, OutputOptions } from "@/cli/common/output";
import type { Client } from "@/sdk";

type Choose<Response> = (api: Client) => (request: never) => Promise<Response>;

const MAX_PAGE_SIZE = 250;

/** A command's arguments and options are named after the fields of its request. Loads the SDK on first use. */
async function prepare<Response>(choose: Choose<Response>, actionArguments: unknown[]) {
  const command = actionArguments.at(-1) as Command;
  const {
    json,
    yes: _yes,
    limit,
    ...options
  } = command.opts<OutputOptions & { yes?: true; limit?: number }>();
  const named = command.registeredArguments.map((argument, n) => [argument.name(), actionArguments[n]]);
  const [{ connect }, output] = await Promise.all([import("./connect"), import("@/cli/common/output")]);
  const send = (fields?: object) =>
    choose(connect())({ ...options, ...Object.fromEntries(named), ...fields } as never);
  return { send, output, format: { json }, limit };
}

/** An action that prints the fields of one response, or those that `summarize` keeps. */
export const showAction =
  <Response extends object>(choose: Choose<Response>, summarize?: (response: Response) => object) =>
  async (...args: unknown[]) => {
    const { send, output, format } = await prepare(choose, args);
    const response = await send();
    output.printFields(format, summarize && !format.json ? summarize(response) : response);
  };

/** An action that prints a table of every page, or of the first --limit rows. */
export const listAction =
  <Item extends object>(choose: Choose<{ data: Item[] }>, columns: Columns<NoInfer<Item>>) =>
  async (...args: unknown[]) => {
    const { send, output, format, limit = Infinity } = await prepare(choose, args);
    async function* items() {
      let left = limit;
      for (let page = await send(); ;) {
        yield* page.data.slice(0, left);
        left -= page.data.length;
        const { next_cursor: cursor } = page as { next_cursor?: string | null };
        if (!cursor || left <= 0) return;
        page = await send({ cursor, limit: Math.min(left, MAX_PAGE_SIZE) });
      }
    }
    await output.printList(format, items(), columns);
  };

/** An action that removes the resource of its last argument, and reports it as `outcome`. */
export const removeAction =
  (choose: Choose<void>, outcome: "Deleted" | "Revoked" | "Released") =>
  async (...args: unknown[]) => {
    const { send, output, format } = await prepare(choose, args);
    await send();
    const id = args.at(-3) as string;
    output.print(format, { id, [outcome.toLowerCase()]: true }, `${outcome} ${id}.`);
  };
