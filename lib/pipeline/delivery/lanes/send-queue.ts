import type { Batch } from "@/lib/pipeline/delivery/batching/batch";
import type { ClaimedDelivery } from "@/lib/pipeline/delivery/sql/claim";
import type { Message } from "@/lib/pipeline/delivery/request/message";
import type { ShareRequester } from "./fair-share";
import { ClaimCursor } from "./claim-cursor";
import type { CapacityShare } from "./worker-capacity";

/** Payloads loaded beyond those that can leave at once. */
const LOAD_AHEAD_BYTES = 256 * 1024;
/** What a delivery takes in memory besides its payload. */
const OVERHEAD_BYTES = 1024;

export interface QueuedDelivery {
  delivery: ClaimedDelivery;
  isProbe: boolean;
  message?: Message;
  batch?: Batch | null;
}

export interface SendQueueOwner {
  readonly tenantId: number;
  readonly settingsAreFresh: boolean;
  /** How many more requests the endpoint's concurrency allows. */
  freeSlots(): number;
  mayStart(track: SendQueue): boolean;
  /** Resolves when the request has ended. */
  begin(job: Required<QueuedDelivery>, track: SendQueue): Promise<void>;
  /** Takes the job off its track if there is nothing to send. */
  load(job: QueuedDelivery, track: SendQueue): Promise<Message | undefined>;
  forget(delivery: ClaimedDelivery): void;
  changed(): void;
}

const bytesOf = ({ delivery }: QueuedDelivery) => delivery.sizeBytes + OVERHEAD_BYTES;

/** A lane's claimed first attempts, or its retries, waiting in line for memory and then for a slot. */
export class SendQueue {
  readonly cursor: ClaimCursor;
  inFlight = 0;
  /** It has a slot, and keeps it while the lane checks its settings, which may have aged in the line. */
  holdsSlot = false;
  /** Have their share of memory, and their payload or a load under way. */
  private loaded: QueuedDelivery[] = [];
  private loadedBytes = 0;
  private unloaded: QueuedDelivery[] = [];
  private readonly forBytes: ShareRequester;
  private readonly forSlot: ShareRequester;

  constructor(
    readonly isRetry: boolean,
    private readonly share: CapacityShare,
    private readonly owner: SendQueueOwner,
  ) {
    const { tenantId } = owner;
    this.cursor = new ClaimCursor(isRetry);
    this.forBytes = { tenantId, need: () => this.bytesNeeded(), grant: () => this.loadNext() };
    this.forSlot = { tenantId, need: () => this.slotsNeeded(), grant: () => this.useSlot() };
  }

  get length(): number {
    return this.loaded.length + this.unloaded.length;
  }

  get nextIsProbe(): boolean {
    return this.loaded[0]?.isProbe === true;
  }

  add(job: QueuedDelivery): void {
    this.unloaded.push(job);
  }

  askForShares(): void {
    if (this.bytesNeeded() > 0) this.share.bytes.request(this.forBytes);
    if (this.holdsSlot && !this.canStart) this.share.slots.release(this.owner.tenantId, 1);
    if (!this.canStart) this.holdsSlot = false;
    else if (!this.holdsSlot) this.share.slots.request(this.forSlot);
    else if (this.owner.settingsAreFresh) this.useSlot();
  }

  /** Lets go of claimed deliveries, to be claimed again when the lane can send them. */
  remove(which: (job: QueuedDelivery) => boolean = () => true): void {
    if (this.length === 0) return;
    const stays = (job: QueuedDelivery) => {
      if (!which(job)) return true;
      this.owner.forget(job.delivery);
      job.batch?.dropMembers();
      this.cursor.rewind(job.delivery.dueAt);
      return false;
    };
    this.unloaded = this.unloaded.filter(stays);
    this.loaded = this.loaded.filter(stays);
    const remaining = this.loaded.reduce((bytes, job) => bytes + bytesOf(job), 0);
    this.share.bytes.release(this.owner.tenantId, this.loadedBytes - remaining);
    this.loadedBytes = remaining;
  }

  private get canStart(): boolean {
    return this.loaded[0]?.message !== undefined && this.owner.mayStart(this);
  }

  private slotsNeeded(): number {
    if (this.canStart && !this.holdsSlot) return 1;
    this.owner.changed();
    return 0;
  }

  private useSlot(): void {
    this.holdsSlot = !this.owner.settingsAreFresh;
    if (!this.holdsSlot) this.startNext();
    this.owner.changed();
  }

  private bytesNeeded(): number {
    const next = this.unloaded[0];
    if (!next) return 0;
    const needed =
      this.loaded.length < this.owner.freeSlots() || this.loadedBytes + bytesOf(next) <= LOAD_AHEAD_BYTES;
    return needed ? bytesOf(next) : 0;
  }

  private loadNext(): void {
    const job = this.unloaded.shift()!;
    this.loaded.push(job);
    this.loadedBytes += bytesOf(job);
    void this.owner.load(job, this).then((message) => {
      job.message = message;
      this.owner.changed();
    });
  }

  private startNext(): void {
    const job = this.loaded.shift() as Required<QueuedDelivery>;
    this.loadedBytes -= bytesOf(job);
    this.inFlight++;
    void this.owner.begin(job, this).then(() => {
      this.inFlight--;
      this.share.slots.release(this.owner.tenantId, 1);
      this.share.bytes.release(this.owner.tenantId, bytesOf(job));
      this.owner.changed();
    });
  }
}
