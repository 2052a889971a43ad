import { z } from "zod";
import type { InputOf, Operation, ResponseOf } from "@/lib/contract/operation";
import type { Permission } from "@/lib/contract/permissions";
import { pageQuery } from "@/lib/contract/schemas/primitives";
import type { Caller, Context } from "@/lib/features/common/service";

/** Calls the use case of a GET route, and returns that route's response. */
export type Read = <Op extends Operation & { method: "GET" }>(
  service: { (input: InputOf<Op>, caller: Caller, context: Context): Promise<unknown>; operation: Op },
  input: NoInfer<InputOf<Op>>,
) => Promise<ResponseOf<Op>>;

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  /** Defaults to "read". A key without the permission is not offered the tool. */
  permission?: Permission;
  input: Input;
  run(this: void, input: z.output<Input>, read: Read): Promise<object>;
}

export const tool = <Input extends z.ZodObject>(definition: Tool<Input>): Tool => definition;

/** Smaller than the API's pages, since every row takes up a model's context. */
export const paging = { limit: z.int().min(1).max(50).default(10), cursor: pageQuery.cursor };

/** Results name their fields, so that a field that is added to the API does not reach a model unreviewed. */
export const pick = <Item extends object, Key extends keyof Item>(item: Item, ...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, item[key]])) as Pick<Item, Key>;

export const mapPage = <Item>(
  { data, next_cursor }: { data: Item[]; next_cursor?: string | null },
  present: (item: Item) => object,
) => ({ data: data.map(present), next_cursor });
