import { cancelDelivery } from "./deliveries/cancel";
import { getDelivery } from "./deliveries/get";
import { listDeliveries } from "./deliveries/list";
import { replayDelivery } from "./deliveries/replay";
import { publishBatch, publishEvent } from "./events/publish";
import type { AnyService } from "./service";

export const services: AnyService[] = [
  publishEvent,
  publishBatch,
  listDeliveries,
  getDelivery,
  replayDelivery,
  cancelDelivery,
];
