import * as deliveries from "./deliveries";
import * as publishing from "./publishing";

/** Every route, by group and name. The SDK's methods have the same names. */
export const operations = {
  events: { ...publishing },
  deliveries,
};
