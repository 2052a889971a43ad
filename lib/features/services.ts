import { createApiKey } from "./auth/api-keys/create";
import { deleteApiKey } from "./auth/api-keys/delete";
import { listApiKeys } from "./auth/api-keys/list";
import { listAuditLog } from "./audit/list";
import { listNotices } from "./notices/list";
import { createEndpoint } from "./endpoints/create";
import { deleteEndpoint } from "./endpoints/delete";
import { pauseEndpoint, resumeEndpoint } from "./endpoints/pause";
import { getEndpoint, listEndpoints } from "./endpoints/read";
import { readSecret, rotateSecret } from "./endpoints/secret";
import { testEndpoint } from "./endpoints/test";
import { updateEndpoint } from "./endpoints/update";
import { verifyEndpoint } from "./endpoints/verify";
import { ackDeliveries } from "./pull/ack";
import { pullDeliveries } from "./pull/pull";
import { createUserLink } from "./auth/users/create-link";
import { deleteUser } from "./auth/users/delete";
import { inviteUser } from "./auth/users/invite";
import { listUsers } from "./auth/users/list";
import { updateUser } from "./auth/users/update";
import { changePassword } from "./auth/users/change-password";
import { getMe } from "./auth/users/get-me";
import { createPortalLink } from "./tenants/create-portal-link";
import { getEndpointDefaults } from "./endpoints/defaults";
import { deleteEventType } from "./event-types/delete";
import { importEventTypes } from "./event-types/import";
import { listPins, pinVersion, unpinVersion } from "./event-types/pins";
import { deleteVersion, listVersions, putVersion } from "./event-types/versions";
import { putEventType } from "./event-types/put";
import { getEventType, listEventTypes } from "./event-types/read";
import { listRecentEventTypes } from "./event-types/list-recent";
import { updateEventType } from "./event-types/update";
import { previewSubscription } from "./subscriptions/preview";
import { previewTransformation } from "./transformations/preview";
import { createSubscription } from "./subscriptions/create";
import { deleteSubscription } from "./subscriptions/delete";
import { listSubscriptions } from "./subscriptions/list";
import { deleteTenant } from "./tenants/delete";
import { getTenant, listTenants } from "./tenants/read";
import { putTenant, updateTenant } from "./tenants/save";
import { countCauses } from "./dead-letters/count-causes";
import { exportDeadLetters } from "./dead-letters/export";
import { getDeliveryBody } from "./deliveries/get-body";
import { cancelDelivery } from "./deliveries/cancel";
import { getDelivery } from "./deliveries/get";
import { listDeliveries } from "./deliveries/list";
import { replayDelivery } from "./deliveries/replay";
import { publishBatch, publishEvent } from "./events/publish";
import { createBroadcast } from "./broadcasts/create";
import { getBroadcast } from "./broadcasts/get";
import { erasePayload } from "./events/erase-payload";
import { getEvent, getMetadata, getPayload } from "./events/get";
import { listEvents } from "./events/list";
import { explainRouting } from "./events/explain-routing";
import { cancelReplay } from "./replays/cancel";
import { createReplay } from "./replays/create";
import { getReplay, listReplays } from "./replays/read";
import { endCanary, startCanary } from "./canary/start-and-end";
import { getCanary } from "./canary/get";
import { listPools } from "./pools/list";
import { putPool } from "./pools/put";
import { listEndpointHealth } from "./stats/endpoint-health";
import { getStats } from "./stats/get";
import { search } from "./stats/search";
import { getSlaReport } from "./stats/sla";
import { getSystemHealth } from "./stats/system-health";
import { listTenantHealth } from "./stats/tenant-health";
import type { AnyService } from "./common/service";

export const services: AnyService[] = [
  createApiKey,
  deleteApiKey,
  listApiKeys,
  listAuditLog,
  listNotices,
  createEndpoint,
  deleteEndpoint,
  pauseEndpoint,
  resumeEndpoint,
  getEndpoint,
  listEndpoints,
  readSecret,
  rotateSecret,
  testEndpoint,
  updateEndpoint,
  verifyEndpoint,
  pullDeliveries,
  ackDeliveries,
  getEndpointDefaults,
  putEventType,
  updateEventType,
  getEventType,
  listEventTypes,
  deleteEventType,
  putVersion,
  listVersions,
  deleteVersion,
  importEventTypes,
  pinVersion,
  listPins,
  unpinVersion,
  listRecentEventTypes,
  previewSubscription,
  previewTransformation,
  createSubscription,
  deleteSubscription,
  listSubscriptions,
  deleteTenant,
  getTenant,
  listTenants,
  putTenant,
  updateTenant,
  createPortalLink,
  getMe,
  changePassword,
  inviteUser,
  listUsers,
  updateUser,
  deleteUser,
  createUserLink,

  getStats,
  listTenantHealth,
  listEndpointHealth,
  getSystemHealth,
  listPools,
  putPool,
  startCanary,
  getCanary,
  endCanary,
  getSlaReport,
  search,

  publishEvent,
  publishBatch,
  listDeliveries,
  getDelivery,
  getDeliveryBody,
  countCauses,
  exportDeadLetters,
  replayDelivery,
  cancelDelivery,
  createBroadcast,
  getBroadcast,
  erasePayload,
  getEvent,
  getPayload,
  getMetadata,
  listEvents,
  explainRouting,
  cancelReplay,
  createReplay,
  getReplay,
  listReplays,
];
