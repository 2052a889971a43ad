import { medianOf } from "./percentile";
import type { Result } from "./report";
import { CONTENDERS } from "./senders/sender";
import { formatNumber } from "./table";

const COLORS = { hookhaul: "#2f5bea", plain: "#8a94a6", bare: "#c9cfda" };
const WIDTH = 720;
const LABEL_WIDTH = 84;
const MAX_BAR_WIDTH = 560;
const ROW = 24;

/** An SVG with a bar for each contender's median rate, in the workloads whose target is a multiple of plain's. */
export function rateChart(results: Result[]): string | undefined {
  const groups = results
    .filter(({ verdicts }) => verdicts.some(({ label }) => label === "rate, hookhaul / plain"))
    .map(({ title, rounds }) => ({
      title,
      bars: CONTENDERS.filter((name) => name in rounds[0]!)
        .map((name) => ({ name, rate: medianOf(rounds, (round) => round[name]!.perSecond) }))
        .sort((a, b) => a.rate - b.rate),
    }));
  if (groups.length === 0) return undefined;
  const fastest = Math.max(...groups.flatMap(({ bars }) => bars.map(({ rate }) => rate)));

  let y = 28;
  const shapes = [`<text x="16" y="${y}" font-size="16" font-weight="600">Deliveries a second</text>`];
  for (const { title, bars } of groups) {
    shapes.push(`<text x="16" y="${(y += ROW + 10)}" font-weight="600">${title}</text>`);
    for (const { name, rate } of bars) {
      const length = Math.round((rate / fastest) * MAX_BAR_WIDTH);
      y += ROW;
      shapes.push(
        `<text x="16" y="${y}">${name}</text>`,
        `<rect x="${LABEL_WIDTH}" y="${y - 13}" width="${length}" height="17" rx="2" fill="${COLORS[name]}"/>`,
        `<text x="${LABEL_WIDTH + length + 6}" y="${y}">${formatNumber(rate)}</text>`,
      );
    }
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 20}" font-family="sans-serif" font-size="13" fill="#1c2333">`,
    `<rect width="${WIDTH}" height="${y + 20}" fill="#fff"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
