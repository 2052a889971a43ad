import { apiKeys } from "./api-keys";
import { auditLog } from "./audit-log";
import { endpoints } from "./endpoints";
import { subscriptions } from "./subscriptions";
import { tenants } from "./tenants";
import * as deliveries from "./deliveries";
import * as publishing from "./publishing";

/** Every route, by group and name. The SDK's methods have the same names. */
export const operations = {
  tenants,
  endpoints,
  subscriptions,
  events: { ...publishing },
  deliveries,
  apiKeys,
  auditLog,
};
