import { _, type Ajv, type AnySchema, type CodeKeywordDefinition, type KeywordCxt } from "ajv";
import { patchUnevaluated } from "./unevaluated";
import { MULTIPLE_OF } from "./multiple-of";
import { UNIQUE_ITEMS } from "./unique-items";

/** Replaces those of Ajv's keywords that are slow or judge wrongly. */
export function patchAjvKeywords(ajv: Ajv, schema: AnySchema): void {
  // When it stops at the first error, Ajv skips the keywords after a tuple if the array is too short to fill it.
  const tuple = ajv.getKeyword("prefixItems") ? "prefixItems" : "items";
  ajv.removeKeyword("uniqueItems").addKeyword({ ...UNIQUE_ITEMS, before: tuple });
  const contains = ajv.getKeyword("contains") as CodeKeywordDefinition;
  ajv.removeKeyword("contains").addKeyword({
    ...contains,
    before: tuple,
    code(cxt) {
      refuseEmpty(cxt);
      contains.code(cxt);
    },
  });
  ajv.removeKeyword("multipleOf").addKeyword(MULTIPLE_OF);
  // Keeping account of what was evaluated costs every check, and only the `unevaluated` keywords read it.
  ajv.opts.unevaluated &&= JSON.stringify(schema).includes('"unevaluated');
  if (ajv.opts.unevaluated) patchUnevaluated(ajv);
}

/** Ajv would give an empty array the verdict of the array that it checked before. */
function refuseEmpty(cxt: KeywordCxt): void {
  const { gen, data, it, parentSchema } = cxt;
  const min = it.opts.next ? ((parentSchema.minContains as number | undefined) ?? 1) : 1;
  if (min === 0) return;
  cxt.setParams({ min });
  gen.if(_`${data}.length === 0`);
  cxt.error();
  gen.else();
}
