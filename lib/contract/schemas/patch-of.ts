import { z } from "zod";

type WithoutDefault<Schema> = Schema extends z.ZodDefault<infer Inner extends z.ZodType> ? Inner : Schema;

/** A merge patch of an object with these members: each may be left out or be null, and none has a default. */
export function patchOf<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const members = Object.entries(shape).map(([key, schema]) => {
    const plain = schema instanceof z.ZodDefault ? (schema.unwrap() as z.ZodType) : schema;
    return [key, plain.nullish().meta({ ...schema.meta() })];
  });
  type Members = { [Key in keyof Shape]: z.ZodOptional<z.ZodNullable<WithoutDefault<Shape[Key]>>> };
  return z.strictObject(Object.fromEntries(members) as Members);
}
