/** Returns NaN for an empty list. */
export const percentile = (values: number[], percent: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;

export const medianOf = <Item>(items: Item[], read: (item: Item) => number) =>
  percentile(items.map(read), 50);
