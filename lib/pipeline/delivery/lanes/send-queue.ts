import type { Batch } from "@/lib/pipeline/delivery/batching/batch";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import type { ShareRequester } from "./fair-share";
import { ClaimCursor } from "./claim-cursor";
import type { LaneView } from "./lane-view";
import type { CapacityShare } from "./worker-capacity";

/** Limits the payloads loaded beyond those that can be sent at once. */
const LOAD_AHEAD_BYTES = 256 * 1024;
/** What a delivery takes in memory besides its payload. */
const OVERHEAD_BYTES = 1024;

export interface QueuedDelivery {
  delivery: ClaimedDelivery;
  isProbe: boolean;
  message?: Message;
  batch?: Batch | null;
}

export interface SendQueueOwner extends Pick<LaneView, "tenantId" | "claimed" | "scheduleTick"> {
  readonly settingsAreFresh: boolean;
  /** How many more requests the endpoint's concurrency allows. */
  freeSlots(): number;
  mayStart(queue: SendQueue): boolean;
  /** Resolves when the request has ended. */
  send(queued: Required<QueuedDelivery>, queue: SendQueue): Promise<void>;
  load(queued: QueuedDelivery, queue: SendQueue): Promise<Message | undefined>;
}

const bytesOf = ({ delivery }: QueuedDelivery) => delivery.sizeBytes + OVERHEAD_BYTES;

/** The queue stage: a lane's claimed first attempts, or its retries, waiting for memory and then for a request slot. */
export class SendQueue {
  readonly cursor: ClaimCursor;
  inFlight = 0;
  /** The queue keeps a granted slot while the lane rechecks its settings, which may have expired during the wait. */
  holdsSlot = false;
  /** These have been granted memory, and their payload is loaded or loading. */
  private loaded: QueuedDelivery[] = [];
  private loadedBytes = 0;
  private unloaded: QueuedDelivery[] = [];
  private readonly bytesRequester: ShareRequester;
  private readonly slotRequester: ShareRequester;

  constructor(
    readonly isRetry: boolean,
    private readonly share: CapacityShare,
    private readonly owner: SendQueueOwner,
  ) {
    const { tenantId } = owner;
    this.cursor = new ClaimCursor(isRetry);
    this.bytesRequester = { tenantId, need: () => this.bytesNeeded(), grant: () => this.loadNext() };
    this.slotRequester = { tenantId, need: () => this.slotsNeeded(), grant: () => this.useSlot() };
  }

  get length(): number {
    return this.loaded.length + this.unloaded.length;
  }

  get nextIsProbe(): boolean {
    return this.loaded[0]?.isProbe === true;
  }

  add(queued: QueuedDelivery): void {
    this.unloaded.push(queued);
  }

  requestCapacity(): void {
    if (this.bytesNeeded() > 0) this.share.bytes.request(this.bytesRequester);
    if (this.holdsSlot && !this.canStart) this.share.slots.release(this.owner.tenantId, 1);
    if (!this.canStart) this.holdsSlot = false;
    else if (!this.holdsSlot) this.share.slots.request(this.slotRequester);
    else if (this.owner.settingsAreFresh) this.useSlot();
  }

  remove(matches: (queued: QueuedDelivery) => boolean = () => true): void {
    if (this.length === 0) return;
    const keeps = (queued: QueuedDelivery) => {
      if (!matches(queued)) return true;
      this.unclaim(queued);
      return false;
    };
    this.unloaded = this.unloaded.filter(keeps);
    this.loaded = this.loaded.filter(keeps);
    const remaining = this.loaded.reduce((bytes, queued) => bytes + bytesOf(queued), 0);
    this.share.bytes.release(this.owner.tenantId, this.loadedBytes - remaining);
    this.loadedBytes = remaining;
  }

  /** Leaves a delivery in the database, to be claimed again when the lane can send it. */
  unclaim({ delivery, batch }: QueuedDelivery): void {
    this.owner.claimed.release(delivery);
    batch?.dropMembers();
    this.cursor.rewind(delivery.dueAt);
  }

  private get canStart(): boolean {
    return this.loaded[0]?.message !== undefined && this.owner.mayStart(this);
  }

  private slotsNeeded(): number {
    if (this.canStart && !this.holdsSlot) return 1;
    this.owner.scheduleTick();
    return 0;
  }

  private useSlot(): void {
    this.holdsSlot = !this.owner.settingsAreFresh;
    if (!this.holdsSlot) this.startNext();
    this.owner.scheduleTick();
  }

  private bytesNeeded(): number {
    const next = this.unloaded[0];
    if (!next) return 0;
    const needed =
      this.loaded.length < this.owner.freeSlots() || this.loadedBytes + bytesOf(next) <= LOAD_AHEAD_BYTES;
    return needed ? bytesOf(next) : 0;
  }

  private loadNext(): void {
    const queued = this.unloaded.shift()!;
    this.loaded.push(queued);
    this.loadedBytes += bytesOf(queued);
    void this.owner.load(queued, this).then((message) => {
      queued.message = message;
      this.owner.scheduleTick();
    });
  }

  private startNext(): void {
    const queued = this.loaded.shift() as Required<QueuedDelivery>;
    this.loadedBytes -= bytesOf(queued);
    this.inFlight++;
    void this.owner.send(queued, this).then(() => {
      this.inFlight--;
      this.share.slots.release(this.owner.tenantId, 1);
      this.share.bytes.release(this.owner.tenantId, bytesOf(queued));
      this.owner.scheduleTick();
    });
  }
}
