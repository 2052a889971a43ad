import { _, type Ajv, type AnySchema, type CodeKeywordDefinition, type KeywordCxt } from "ajv";
import { patchUnevaluated } from "./unevaluated";
import { MULTIPLE_OF } from "./multiple-of";
import { UNIQUE_ITEMS } from "./unique-items";

/** Replaces the Ajv keywords that are slow or return wrong results. */
export function patchAjvKeywords(ajv: Ajv, schema: AnySchema): void {
  // In first-error mode, Ajv skips the keywords after a tuple if the array is too short to fill it.
  const tuple = ajv.getKeyword("prefixItems") ? "prefixItems" : "items";
  ajv.removeKeyword("uniqueItems").addKeyword({ ...UNIQUE_ITEMS, before: tuple });
  const contains = ajv.getKeyword("contains") as CodeKeywordDefinition;
  ajv.removeKeyword("contains").addKeyword({
    ...contains,
    before: tuple,
    code(cxt) {
      rejectEmptyArray(cxt);
      contains.code(cxt);
    },
  });
  ajv.removeKeyword("multipleOf").addKeyword(MULTIPLE_OF);
  // Tracking what was evaluated slows every check, and only the `unevaluated` keywords need the tracking.
  ajv.opts.unevaluated &&= JSON.stringify(schema).includes('"unevaluated');
  if (ajv.opts.unevaluated) patchUnevaluated(ajv);
}

/** Ajv would give an empty array the result of the previous array. */
function rejectEmptyArray(cxt: KeywordCxt): void {
  const { gen, data, it, parentSchema } = cxt;
  const min = it.opts.next ? ((parentSchema.minContains as number | undefined) ?? 1) : 1;
  if (min === 0) return;
  cxt.setParams({ min });
  gen.if(_`${data}.length === 0`);
  cxt.error();
  gen.else();
}
