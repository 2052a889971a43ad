import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { parseWithRawJson, RawJson, stringifyWithRawJson } from "@/lib/contract/raw-json";
import { compileFilter } from "@/lib/pipeline/publish/filters/filter";
import { filterSubjectOf } from "@/lib/pipeline/publish/routing/match-routes";

const check = (numRuns, ...parts) => fc.assert(fc.property(...parts), { seed: 20261231, numRuns });
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
const one = fc.constantFrom;

test("a body of very many values is split only as far as it is used", () => {
  const many = `[${Array(60_000).fill('{"data":1.0}')}]`;
  const eventsIn = (text) => parseWithRawJson(text, ["events.*.data"], { maxItems: 2 }).events;
  const two = eventsIn(`{"other":${many},"events":[{"data":1.0},{"data":2.50}]}`);
  expect(two.map(({ data }) => data.text)).toEqual(["1.0", "2.50"]);
  expect(eventsIn(`{"events":${many}}`)[0]).toEqual({ data: 1 });
  expect([1, 2].map((most) => new RawJson("[1,2]").hasMoreChildrenThan(most))).toEqual([true, false]);
});

test("a large batch is parsed one event's data at a time", () => {
  const data = `[${Array(100_000).fill("{}")}]`;
  const body = `{"events":[${Array(8).fill(`{"tags":["a"],"data":${data}}`)}]}`;
  const parse = vi.spyOn(JSON, "parse");
  const { events } = parseWithRawJson(body, ["events.*.data"]);
  const longest = Math.max(...parse.mock.calls.map(([text]) => text.length));
  parse.mockRestore();
  expect(longest).toBe(data.length);
  expect(events.map(({ tags, data }) => [tags, data.text])).toEqual(Array(8).fill([["a"], data]));
});

describe("slicing JSON", () => {
  const space = one("", "", " ", "\r\n", "\t ");
  const piece = one(..."a{}[],:é😀\u2028$&", '\\"', "\\\\", "\\/", "\\u0000", "\\ud800", "\\n", "data");
  const string = fc.array(piece, { maxLength: 6 }).map((pieces) => `"${pieces.join("")}"`);
  const number = joined(
    one("", "-"),
    one("0", "7", "820982911946154508"),
    one("", ".10"),
    one("", "e999", "E+2", "e-0"),
  );
  const list = (open, item, close) =>
    joined(one(open), fc.array(item, { maxLength: 4 }).map(String), space, one(close));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(string, number, one("true", "false", "null")),
      list("[", joined(space, tie("value"), space), "]"),
      list("{", joined(space, string, space, one(":"), space, tie("value"), space), "}"),
    ),
  }));

  test("any value comes out byte for byte, whatever stands around it", () => {
    check(1500, value, value, space, one('"data"', '"d\\u0061ta"'), (data, other, gap, key) => {
      const event = `${gap}{"data":${other},"x":${other}${gap},${gap}${key}${gap}:${gap}${data}${gap},"y":{"data":${other}}}${gap}`;
      expect(parseWithRawJson(event, ["data"]).data.text).toBe(data);
      const { events } = parseWithRawJson(`{"events":[${event},0,${event}]}`, ["events.*.data"]);
      expect(stringifyWithRawJson([events[0].data, events[2].data])).toBe(`[${data},${data}]`);
    });
  });

  test.each([
    ["short", 0, 4000],
    ["long enough to be parsed in parts", 2 ** 21, 100],
  ])("a damaged body is refused exactly when JSON.parse refuses it, %s", (_size, length, runs) => {
    const padding = " ".repeat(length);
    const attempt = (parse) => {
      try {
        return parse();
      } catch (error) {
        return error.name;
      }
    };
    const damage = one("", ...'"\\,:{}[]0-. \0\u00a0\uFEFF');
    check(runs, value, fc.nat(), fc.nat(2), damage, (data, place, cut, insert) => {
      const whole = `{"data":${data}}`;
      const at = place % (whole.length + 1);
      const body = whole.slice(0, at) + insert + whole.slice(at + cut) + padding;
      expect(
        attempt(() => JSON.stringify(JSON.parse(stringifyWithRawJson(parseWithRawJson(body, ["data"]))))),
      ).toBe(attempt(() => JSON.stringify(JSON.parse(body))));
    });
  });
});

describe("filters", () => {
  const passes = (filter, data) =>
    compileFilter(RawJson.parse(filter))(filterSubjectOf({ type: "t", data: RawJson.parse(data) }));

  const ordered = one(-1, 0, 1, 1.5, 10, "", "1", "a", "ab", "b");
  const scalar = fc.oneof(ordered, one(true, false, null));
  const operand = fc.oneof(scalar, scalar, fc.array(one(0, 1), { maxLength: 2 }), one({}, { a: 1 }));
  const object = (member) => fc.dictionary(one("a", "b"), member);
  const field = one("data.a", "data.b", "data.a.a", "data.a.0", "data.a.length", "data.constructor");
  const condition = fc.oneof(
    fc.record({ field, operator: one("eq", "ne"), value: operand }),
    fc.record({ field, operator: one("gt", "gte", "lt", "lte"), value: ordered }),
    fc.record({ field, operator: one("in", "nin"), value: fc.array(operand, { maxLength: 4 }) }),
    fc.record({ field, operator: one("regex"), value: one("^a", "b$", "1", "^$") }),
    fc.record({ field, operator: one("exists"), value: fc.boolean() }),
  );
  const { tree } = fc.letrec((tie) => {
    const trees = fc.array(tie("tree"), { maxLength: 3 });
    const branches = [{ not: tie("tree") }, { all: trees }, { any: trees }].map((shape) => fc.record(shape));
    return { tree: fc.oneof({ maxDepth: 3 }, { arbitrary: condition, weight: 4 }, ...branches) };
  });

  function model(node, event) {
    if (node.not) return !model(node.not, event);
    if (node.all) return node.all.every((part) => model(part, event));
    if (node.any) return node.any.some((part) => model(part, event));
    const { operator, value } = node;
    const found = node.field
      .split(".")
      .reduce((at, key) => new Map(at && typeof at === "object" ? Object.entries(at) : []).get(key), event);
    const equals = (other) => JSON.stringify(found) === JSON.stringify(other);
    const alike = typeof found === typeof value;
    return {
      eq: () => equals(value),
      ne: () => !equals(value),
      gt: () => alike && found > value,
      gte: () => alike && found >= value,
      lt: () => alike && found < value,
      lte: () => alike && found <= value,
      in: () => value.some(equals),
      nin: () => !value.some(equals),
      regex: () => alike && new RegExp(value).test(found),
      exists: () => (found !== undefined) === value,
    }[operator]();
  }

  test("agree with a plain model, in the long form and the short", () => {
    const shorten = (_key, node) =>
      node?.operator ? { [node.field]: { [node.operator]: node.value } } : node;
    check(4000, tree, object(fc.oneof(operand, object(scalar))), (filter, data) => {
      const expected = model(filter, { data });
      expect(passes(JSON.stringify(filter), JSON.stringify(data, null, 1))).toBe(expected);
      expect(passes(JSON.stringify(filter, shorten), JSON.stringify(data))).toBe(expected);
    });
  });

  test.each([
    ['data["Item.State"]', "eq", "Active", true],
    ["data['Item.State']", "eq", "Active", true],
    ["data.Item.State", "eq", "Active", false],
    ["data.labels[*]", "eq", "bug", true],
    ["data.labels[*]", "in", ["docs", "ui"], true],
    ["data.labels[*]", "regex", "^b", true],
    ["data.labels[*]", "ne", "bug", false],
    ["data.labels[*]", "nin", ["docs"], true],
    ["data.labels[0]", "eq", "bug", false],
    ["data.labels[1]", "eq", "bug", true],
    ["data.none[*]", "exists", true, false],
    ["data.orders[*].items[*].n", "gt", 2, true],
    ["data.orders[*].items[*].n", "gt", 3, false],
    ['data["a\\"]"][""]', "eq", 1, true],
  ])("%s %s %j is %s", (field, operator, value, expected) => {
    const data = {
      "Item.State": "Active",
      labels: ["ui", "bug"],
      none: [],
      orders: [{}, { items: [{ n: 1 }, { n: 3 }] }],
      'a"]': { "": 1 },
    };
    expect(passes(JSON.stringify({ field, operator, value }), JSON.stringify(data))).toBe(expected);
  });

  test("have no result only where a condition that exceeds the filter limit could change the result", () => {
    const data = new RawJson(JSON.stringify({ long: "a".repeat(1_000_000), short: "a" }));
    const leaves = {
      undecided: { "data.long": { regex: "abc" } },
      true: { "data.short": { regex: "a" } },
      false: { "data.short": "b" },
    };
    const { tree } = fc.letrec((tie) => {
      const trees = fc.array(tie("tree"), { maxLength: 3 });
      const branches = [{ not: tie("tree") }, { all: trees }, { any: trees }].map((shape) =>
        fc.record(shape),
      );
      return { tree: fc.oneof({ maxDepth: 3 }, one(...Object.values(leaves)), ...branches) };
    });
    // In three-valued logic, with a half for unknown, "and" is the minimum and "or" is the maximum.
    const truth = (node) => {
      if (node.not) return 1 - truth(node.not);
      if (node.all) return Math.min(1, ...node.all.map(truth));
      if (node.any) return Math.max(0, ...node.any.map(truth));
      return node === leaves.undecided ? 0.5 : Number(node === leaves.true);
    };
    check(500, tree, (filter) => {
      const result = compileFilter(new RawJson(JSON.stringify(filter)))(filterSubjectOf({ type: "t", data }));
      expect(result).toBe([false, undefined, true][2 * truth(filter)]);
    });
  });

  test("count the elements under [*] toward the filter limit", () => {
    const many = (count) => JSON.stringify({ any: Array(count).fill({ "data[*]": 1 }) });
    const zeros = JSON.stringify(Array(5000).fill(0));
    expect([passes(many(10), zeros), passes(many(50), zeros)]).toEqual([false, undefined]);
  });

  test("decode a long field once, however many values it is compared with", () => {
    const options = Array.from({ length: 2000 }, (_, n) => `v${n}`);
    const filter = compileFilter(
      new RawJson(JSON.stringify({ any: [{ data: { in: options } }, { data: { gt: "y" } }, { data: "z" }] })),
    );
    const data = new RawJson(JSON.stringify("x".repeat(900_000)));
    const parse = vi.spyOn(JSON, "parse");
    const result = filter(filterSubjectOf({ type: "t", data }));
    const decodings = parse.mock.calls.filter(([text]) => text === data.text).length;
    parse.mockRestore();
    expect([result, decodings]).toEqual([false, 1]);
  });

  test("compare numbers by their exact value, however they are written", () => {
    const decimal = fc.tuple(
      fc.oneof(fc.bigInt(-12n, 12n), fc.bigInt(10n ** 19n - 2n, 10n ** 19n + 2n)),
      fc.nat(2),
      one("", "0", "00"),
      one(0, 0, 1, -1, 2, 400),
    );
    const write = ([digits, places, zeros, exponent]) => {
      const text = String(digits < 0 ? -digits : digits).padStart(places + 1, "0");
      const fraction = text.slice(text.length - places) + zeros;
      const whole = (digits < 0 ? "-" : "") + text.slice(0, text.length - places);
      return whole + (fraction && `.${fraction}`) + (exponent ? `e${exponent}` : "");
    };
    const scaled = ([digits, places, , exponent]) => digits * 10n ** BigInt(3 + exponent - places);
    check(6000, decimal, decimal, (left, right) => {
      const results = ["lt", "eq", "gt"].map((operator) =>
        passes(`{"data":{"${operator}":${write(right)}}}`, write(left)),
      );
      const [a, b] = [scaled(left), scaled(right)];
      expect(results).toEqual([a < b, a === b, a > b]);
    });
    expect(passes('{"data": 0}', "-0.0")).toBe(true);
  });
});
