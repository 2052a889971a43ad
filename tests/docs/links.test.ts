import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, README } from "./pages";

/** As GitHub makes them. */
const anchorsOf = ({ prose }) =>
  [...prose.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = ({ path, prose }) =>
  [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, file, anchor]) => ({
    from: path,
    to: file ? join(dirname(path), file) : path,
    anchor,
  }));

test("every relative link and anchor resolves", () => {
  const links = PAGES.flatMap(linksOf);
  const anchors = new Map(PAGES.map((page) => [page.path, anchorsOf(page)]));
  expect(links.length).toBeGreaterThan(100);
  expect(
    links.filter(({ to, anchor }) => !existsSync(to) || (anchor && !anchors.get(to)?.includes(anchor))),
  ).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksOf(README).map(({ to }) => to);
  const pages = PAGES.map(({ path }) => path).filter((path) => path.startsWith("docs/"));
  expect(pages.filter((path) => !linked.includes(path))).toEqual([]);
});

test("every npm script that the manual names exists", () => {
  const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
  const text = PAGES.map(({ path }) => readFileSync(path, "utf8")).join();
  const named = [...text.matchAll(/npm run (?:-s )?([\w:]+)/g)].map(([, name]) => name);
  expect(named).toContain("hookhaul");
  expect(named.filter((name) => !(name in scripts))).toEqual([]);
});
