import { publishBatch, publishEvent } from "./events/publish";
import type { AnyService } from "./service";

export const services: AnyService[] = [publishEvent, publishBatch];
