import { _, Name, type Ajv, type CodeKeywordDefinition, type KeywordCxt } from "ajv";
import { evaluatedPropsToName } from "ajv/dist/compile/util.js";

type Code = (cxt: KeywordCxt) => void;

/**
 * Corrects Ajv's account of the members and items that a schema has evaluated, on which `unevaluatedProperties` and
 * `unevaluatedItems` rest. Left alone, it counts those of a branch that failed, and loses others to one not taken.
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
      openAccounts(cxt);
      original(cxt);
    });
  }
  for (const keyword of ["dependentSchemas", "dependencies"]) {
    wrap(keyword, (cxt, original) => {
      const { items } = cxt.it;
      openAccounts(cxt);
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
  // The account of items is a count from the start, which cannot hold those that `contains` picks.
  const used = new Set<string>();
  for (const keyword of ["contains", "unevaluatedItems"]) {
    wrap(keyword, (cxt, original) => {
      if (used.add(keyword).size > 1)
        throw new Error("Use contains or unevaluatedItems, not both in one schema");
      original(cxt);
    });
  }
}

/** Without variables of its own before it branches, a schema would take over those of a branch. */
function openAccounts({ gen, it }: KeywordCxt): void {
  if (it.props !== true && !(it.props instanceof Name)) it.props = evaluatedPropsToName(gen, it.props);
  if (it.items !== true && !(it.items instanceof Name)) it.items = gen.var("items", it.items ?? 0);
}

/** What `if` has evaluated counts only when it holds, and also when nothing follows from it. */
function condition(cxt: KeywordCxt): void {
  const { gen, parentSchema } = cxt;
  const [holds, fits] = [gen.name("holds"), gen.var("fits", true)];
  const tested = cxt.subschema(
    { keyword: "if", compositeRule: true, createErrors: false, allErrors: false },
    holds,
  );
  cxt.reset();
  cxt.mergeValidEvaluated(tested, holds);
  const follow = (keyword: string) => () => {
    if (keyword in parentSchema) cxt.mergeValidEvaluated(cxt.subschema({ keyword }, fits), fits);
  };
  gen.if(holds, follow("then"), follow("else"));
  cxt.ok(fits);
}
