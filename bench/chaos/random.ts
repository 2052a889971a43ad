import { createHash } from "node:crypto";

/** A repeatable stream of numbers. Each use has its own name, so that drawing more for one leaves the others alone. */
export class Random {
  private drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly name: string,
  ) {}

  between(min: number, max: number): number {
    const hash = createHash("sha1").update(`${this.seed} ${this.name} ${this.drawn++}`).digest();
    return min + ((max - min) * hash.readUInt32BE()) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[Math.floor(this.between(0, items.length))]!;
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    return items
      .map((item) => ({ item, position: this.between(0, 1) }))
      .sort((a, b) => a.position - b.position)
      .map(({ item }) => item);
  }
}
