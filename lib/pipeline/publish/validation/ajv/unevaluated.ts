import { _, Name, type Ajv, type CodeKeywordDefinition, type KeywordCxt } from "ajv";
import { evaluatedPropsToName } from "ajv/dist/compile/util.js";

type Code = (cxt: KeywordCxt) => void;

/**
 * Fixes how Ajv tracks evaluated properties and items for `unevaluatedProperties` and `unevaluatedItems`. Unpatched,
 * Ajv counts those of a failed branch, and loses others when a branch is not taken.
 */
export function patchUnevaluated(ajv: Ajv): void {
  const wrap = (keyword: string, around: (cxt: KeywordCxt, original: Code) => void) => {
    const definition = ajv.getKeyword(keyword) as CodeKeywordDefinition;
    const { code } = definition;
    definition.code = (cxt) => around(cxt, code);
  };
  wrap("if", condition);
  for (const keyword of ["$ref", "$dynamicRef", "$recursiveRef", "allOf", "anyOf", "oneOf", "if"]) {
    wrap(keyword, (cxt, original) => {
      declareTracking(cxt);
      original(cxt);
    });
  }
  for (const keyword of ["dependentSchemas", "dependencies"]) {
    wrap(keyword, (cxt, original) => {
      const { items } = cxt.it;
      declareTracking(cxt);
      original(cxt);
      // An array never gets here.
      cxt.it.items = items;
    });
  }
  wrap("unevaluatedItems", (cxt, original) => {
    const { gen, it, data } = cxt;
    if (it.items instanceof Name)
      it.items = gen.const("items", _`${it.items} === true ? ${data}.length : ${it.items}`);
    original(cxt);
  });
  // Ajv tracks items as a count from the start, which cannot represent the items that `contains` matches.
  const used = new Set<string>();
  for (const keyword of ["contains", "unevaluatedItems"]) {
    wrap(keyword, (cxt, original) => {
      if (used.add(keyword).size > 1)
        throw new Error("Use contains or unevaluatedItems, not both in one schema");
      original(cxt);
    });
  }
}

/** Without its own tracking variables before a branch, a schema would inherit the branch's variables. */
function declareTracking({ gen, it }: KeywordCxt): void {
  if (it.props !== true && !(it.props instanceof Name)) it.props = evaluatedPropsToName(gen, it.props);
  if (it.items !== true && !(it.items instanceof Name)) it.items = gen.var("items", it.items ?? 0);
}

/** What `if` evaluated counts only when the condition is true, even without a `then` or an `else`. */
function condition(cxt: KeywordCxt): void {
  const { gen, parentSchema } = cxt;
  const [matched, valid] = [gen.name("matched"), gen.var("valid", true)];
  const tested = cxt.subschema(
    { keyword: "if", compositeRule: true, createErrors: false, allErrors: false },
    matched,
  );
  cxt.reset();
  cxt.mergeValidEvaluated(tested, matched);
  const follow = (keyword: string) => () => {
    if (keyword in parentSchema) cxt.mergeValidEvaluated(cxt.subschema({ keyword }, valid), valid);
  };
  gen.if(matched, follow("then"), follow("else"));
  cxt.ok(valid);
}
