import { prefixPatternsOf } from "@/lib/contract/type-pattern";
import type { KnownType } from "./use-known-types";

export interface TypeNode {
  /** An exact type, or a prefix pattern such as `payment.*` for a branch. */
  pattern: string;
  description?: string;
  children: TypeNode[];
}

/** Puts each type below a branch for each of its prefixes. A name may itself be such a branch. */
export function treeOf(types: KnownType[]): TypeNode[] {
  const roots: TypeNode[] = [];
  const nodes = new Map<string, TypeNode>();
  for (const { name, description, deprecated } of types.toSorted((a, b) =>
    a.name.localeCompare(b.name, "en"),
  )) {
    const note = deprecated ? `Deprecated. ${description}` : description;
    let siblings = roots;
    for (const pattern of new Set([...prefixPatternsOf(name), name])) {
      if (!nodes.has(pattern)) {
        nodes.set(pattern, {
          pattern,
          description: pattern === name ? note : undefined,
          children: [],
        });
        siblings.push(nodes.get(pattern)!);
      }
      siblings = nodes.get(pattern)!.children;
    }
  }
  return roots;
}

export const patternsIn = (nodes: TypeNode[]): string[] =>
  nodes.flatMap(({ pattern, children }) => [pattern, ...patternsIn(children)]);
