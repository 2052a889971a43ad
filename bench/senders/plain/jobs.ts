export const QUEUE = "plain";

export interface DeliveryJob {
  deliveryId: string;
  eventId: string;
  endpointId: string;
}
