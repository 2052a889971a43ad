import type { Batch } from "@/lib/engine/gathering/batch";
import type { Claimed } from "@/lib/engine/sql/claim";
import type { Message } from "@/lib/engine/webhook/message";
import type { Claimant } from "./fair-share";
import { Scan } from "./scan";
import type { Share } from "./shares";

/** Payloads loaded beyond those that can leave at once. */
const LOAD_AHEAD_BYTES = 256 * 1024;
/** What a delivery takes in memory besides its payload. */
const OVERHEAD_BYTES = 1024;

export interface Job {
  delivery: Claimed;
  isProbe: boolean;
  message?: Message;
  batch?: Batch | null;
}

export interface TrackOwner {
  readonly tenantId: number;
  readonly settingsAreFresh: boolean;
  /** How many more requests the endpoint's concurrency allows. */
  freeSlots(): number;
  mayStart(track: Track): boolean;
  /** Resolves when the request has ended. */
  begin(job: Required<Job>, track: Track): Promise<void>;
  /** Takes the job off its track if there is nothing to send. */
  load(job: Job, track: Track): Promise<Message | undefined>;
  forget(delivery: Claimed): void;
  changed(): void;
}

const bytesOf = ({ delivery }: Job) => delivery.sizeBytes + OVERHEAD_BYTES;

/** A lane's claimed first attempts, or its retries, waiting in line for memory and then for a slot. */
export class Track {
  readonly scan: Scan;
  inFlight = 0;
  /** It has a slot, and keeps it while the lane checks its settings, which may have aged in the line. */
  holdsSlot = false;
  /** Have their share of memory, and their payload or a load under way. */
  private loaded: Job[] = [];
  private loadedBytes = 0;
  private unloaded: Job[] = [];
  private readonly forBytes: Claimant;
  private readonly forSlot: Claimant;

  constructor(
    readonly isRetry: boolean,
    private readonly share: Share,
    private readonly owner: TrackOwner,
  ) {
    const { tenantId } = owner;
    this.scan = new Scan(isRetry);
    this.forBytes = { tenantId, need: () => this.bytesNeeded(), grant: () => this.loadNext() };
    this.forSlot = { tenantId, need: () => this.slotsNeeded(), grant: () => this.useSlot() };
  }

  get length(): number {
    return this.loaded.length + this.unloaded.length;
  }

  get nextIsProbe(): boolean {
    return this.loaded[0]?.isProbe === true;
  }

  add(job: Job): void {
    this.unloaded.push(job);
  }

  askForShares(): void {
    if (this.bytesNeeded() > 0) this.share.bytes.ask(this.forBytes);
    if (this.holdsSlot && !this.canStart) this.share.slots.giveBack(this.owner.tenantId, 1);
    if (!this.canStart) this.holdsSlot = false;
    else if (!this.holdsSlot) this.share.slots.ask(this.forSlot);
    else if (this.owner.settingsAreFresh) this.useSlot();
  }

  /** Lets go of claimed deliveries, to be claimed again when the lane can send them. */
  remove(which: (job: Job) => boolean = () => true): void {
    if (this.length === 0) return;
    const stays = (job: Job) => {
      if (!which(job)) return true;
      this.owner.forget(job.delivery);
      job.batch?.dropRiders();
      this.scan.rewind(job.delivery.dueAt);
      return false;
    };
    this.unloaded = this.unloaded.filter(stays);
    this.loaded = this.loaded.filter(stays);
    const remaining = this.loaded.reduce((bytes, job) => bytes + bytesOf(job), 0);
    this.share.bytes.giveBack(this.owner.tenantId, this.loadedBytes - remaining);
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
    const job = this.loaded.shift() as Required<Job>;
    this.loadedBytes -= bytesOf(job);
    this.inFlight++;
    void this.owner.begin(job, this).then(() => {
      this.inFlight--;
      this.share.slots.giveBack(this.owner.tenantId, 1);
      this.share.bytes.giveBack(this.owner.tenantId, bytesOf(job));
      this.owner.changed();
    });
  }
}
