import { setImmediate as nextTurn } from "node:timers/promises";
import jsonata, { type JsonataError } from "jsonata";
import { TRANSFORMATION_LIMITS } from "@/lib/contract/transformation";
import { isFunction, keepDigits, type SyntaxNode } from "./keep-digits";
import type { Result, Task } from "./protocol";

const LONGEST_MESSAGE = 500;
/** Recursion takes no stack in JSONata, only memory, so without this its error would not name the cause. */
const DEEPEST_CALL = 5000;
/** JSONata's types only know names that are strings. */
const AFTER_STEP = Symbol.for("jsonata.__evaluate_exit") as unknown as string;

/** `afterStep` sees the value of each part of the expression, and can end it by throwing. */
export async function evaluate(
  { expression, input }: Task,
  afterStep?: (value: unknown) => void,
): Promise<Result> {
  try {
    const compiled = jsonata(expression, { stack: DEEPEST_CALL });
    if (!input) return { body: Buffer.alloc(0) };
    const text = input.toString();
    const { numbers, afterStep: followNumbers } = keepDigits(compiled, expression, text);
    if (afterStep ?? followNumbers) {
      compiled.assign(AFTER_STEP, (node: SyntaxNode, context: unknown, _scope: unknown, value: unknown) => {
        followNumbers?.(node, context, value);
        afterStep?.(value);
      });
    }
    const json = numbers.stringify(await whenQuiet(compiled.evaluate(numbers.parse(text))), refuseFunctions);
    if (json === undefined)
      throw new Error("It gave no result. Check that the fields it names are in the event");
    const mostBytes = 2 * input.length + TRANSFORMATION_LIMITS.extraBytes;
    if (Buffer.byteLength(json) > mostBytes) {
      throw new Error(
        `Its result is over ${mostBytes.toLocaleString("en")} bytes, the limit for an input of this size`,
      );
    }
    return { body: Buffer.from(json) };
  } catch (error) {
    return {
      failure: { type: "transformation_error", message: describe(error as JsonataError, expression, input) },
    };
  }
}

/**
 * JSONata waits for nothing outside itself, so the event loop's next turn comes when all of its work is done. That can be
 * long after it has failed, since the items of an array are worked out side by side.
 */
async function whenQuiet(evaluation: Promise<unknown>): Promise<unknown> {
  await nextTurn();
  return Promise.race([
    evaluation,
    Promise.reject(new Error('It never finishes. Rename any member called "then"')),
  ]);
}

function refuseFunctions(value: unknown): unknown {
  if (!isFunction(value)) return value;
  throw new Error("Its result holds a function, which JSON cannot carry. Call the function");
}

function describe(
  { message, position }: JsonataError,
  expression: string,
  input: Buffer | undefined,
): string {
  const line = position === undefined ? "" : ` in line ${expression.slice(0, position).split("\n").length}`;
  const cause = String(message).slice(0, LONGEST_MESSAGE).replace(/\.$/, "");
  return `${input ? "The transformation failed" : "This is not valid JSONata"}${line}: ${cause}.`;
}
