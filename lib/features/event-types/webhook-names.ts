import { invalidField } from "@/lib/contract/errors";
import { eventType } from "@/lib/contract/schemas/primitives";
import type { OpenApiWebhook } from "./openapi";

const isEventType = (text: string) => eventType.safeParse(text).success;
const lettersOf = (text: string) => text.toLowerCase().replace(/[^a-z0-9]/g, "");

/** Some documents write their keys like paths. */
const nameInKey = ({ key }: OpenApiWebhook) => key.replace(/^\//, "");

/** A schema's `type` can also be the kind of resource, such as "card", which does not name the event. */
function preferredName(webhook: OpenApiWebhook): string {
  const [key, { declaredType }] = [nameInKey(webhook), webhook];
  if (!declaredType || !isEventType(declaredType)) return key;
  const namesTheEvent = /[.:/]/.test(declaredType) || lettersOf(declaredType) === lettersOf(key);
  return namesTheEvent || !isEventType(key) ? declaredType : key;
}

/** The event type of each webhook of an OpenAPI document. Webhooks whose schemas name the same type keep their keys. */
export function typeNamesOf(webhooks: OpenApiWebhook[]): string[] {
  const preferred = webhooks.map(preferredName);
  const names = preferred.map((name, index) =>
    preferred.indexOf(name) === preferred.lastIndexOf(name) ? name : nameInKey(webhooks[index]!),
  );
  for (const [index, name] of names.entries()) {
    const { field } = webhooks[index]!;
    const problem = eventType.safeParse(name).error?.issues[0];
    if (problem)
      throw invalidField(field, `The webhook's key must be a valid event type name. ${problem.message}`);
    const first = names.indexOf(name);
    if (first < index) {
      throw invalidField(
        field,
        `The webhook "${webhooks[first]!.key}" is also the type ${name}. Rename one of the two webhooks.`,
      );
    }
  }
  return names;
}
