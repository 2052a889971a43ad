import { _, Name, type Ajv, type CodeKeywordDefinition, type KeywordCxt } from "ajv";
import { UNIQUE_ITEMS } from "./unique-items";

/** Replaces those of Ajv's keywords that are slow or judge wrongly. */
export function mend(ajv: Ajv): void {
  // When it stops at the first error, Ajv skips the keywords after a tuple if the array is too short to fill it.
  const tuple = ajv.getKeyword("prefixItems") ? "prefixItems" : "items";
  ajv.removeKeyword("uniqueItems").addKeyword({ ...UNIQUE_ITEMS, before: tuple });
  preface(ajv, "contains", tuple, refuseEmpty);
  preface(ajv, "patternProperties", "unevaluatedProperties", startEvaluated);
}

function preface(ajv: Ajv, keyword: string, before: string, first: (cxt: KeywordCxt) => void): void {
  const original = ajv.getKeyword(keyword) as CodeKeywordDefinition;
  ajv.removeKeyword(keyword).addKeyword({
    ...original,
    before,
    code(cxt) {
      first(cxt);
      original.code(cxt);
    },
  });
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

/** Ajv would throw, by adding to a record of evaluated members that only a branch not taken had made. */
function startEvaluated({ gen, it: { props } }: KeywordCxt): void {
  if (props instanceof Name) gen.assign(props, _`${props} || {}`);
}
