import fc from "fast-check";
import { expect, test } from "vitest";
import { InputErrors } from "@/lib/features/import-export/input-errors";
import { COLUMNS, csvLineOf } from "@/cli/admin/import-export/columns";
import { readImportRows } from "@/cli/admin/import-export/read-rows";
import { csvHeader } from "@/lib/contract/csv";

function read(text) {
  const errors = new InputErrors();
  const endpoints = readImportRows(text, { ignore: ["created_at"] }, errors).map(({ endpoint }) => endpoint);
  return { endpoints, errors: errors.found.map(({ line, field, message }) => `${line} ${field} ${message}`) };
}

const URL = "https://example.com/a;b,c";
const HEAD = "tenant,url,event_types,secret";

test.each([
  ["an ignored column", `Created At,${HEAD}\n2020,007,"${URL}",a.* b,old-secret`],
  ["commas", `${HEAD}\n007,"${URL}","a.*, b",old-secret`],
  [
    "semicolons, CRLF and empty rows",
    `Tenant;URL;Event Types;SECRET\r\n\r\n;;;\r\n007;"${URL}";a.*,b;old-secret\r\n`,
  ],
  [
    "tabs and a title",
    `Our endpoints\n\nsecret\turl\teventTypes\ttenant\nold-secret\t${URL}\t{a.*,b}\t007\n`,
  ],
  [
    "Excel's hint and a spare column",
    `sep=;\rtenant;url;event_types;secret;\r 007 ; "${URL}" ;a.*|b; old-secret ;\r`,
  ],
  [
    "JSON Lines",
    `\r\n{"Tenant": "007", "url": "${URL}", "event_types": ["a.*", "b"], "secret": "old-secret", "paused": null}\r\n`,
  ],
])("reads the same endpoint from a file with %s", (_name, text) => {
  const endpoint = { tenant: "007", url: URL, event_types: ["a.*", "b"], secret: "old-secret", config: {} };
  expect(read(text)).toEqual({ endpoints: [expect.objectContaining(endpoint)], errors: [] });
});

test("a database's NULL is an empty cell, unless it is quoted", () => {
  const { endpoints } = read(`${HEAD},description\na,"${URL}",*,\\N,NULL\nb,"${URL}",*,null,"NULL"`);
  expect(endpoints.map(({ secret, description }) => [secret, description || ""])).toEqual([
    [undefined, ""],
    [undefined, "NULL"],
  ]);
});

test("keeps every digit of a tenant's id that is a JSON number", () => {
  const { endpoints } = read(`{"tenant": 820982911946154508, "url": "${URL}", "event_types": "*"}`);
  expect(endpoints[0].tenant).toBe("820982911946154508");
});

test.each([
  ["tenant,url,event_types,secrets\na,u,*,hush-hush", /^1 secrets There is no such column/],
  ["a,u,*,hush-hush", /^1 +The first row must name the columns/],
  [`${HEAD},Secret\n`, /^1 Secret This column appears twice/],
  [
    `${HEAD},description\r\na,u,*,hush-hush,"two\r\nlines"\r\n\r\nb,u,,hush-hush,`,
    /^5 event_types This is required/,
  ],
  [`${HEAD}\na,u,x,y,hush-hush`, /^2 +Cell 5 has no column/],
  [`${HEAD}\na,u,*`, /^2 +The row has 3 of the header's 4 cells/],
  [`${HEAD}\na,u,*,hush-hush\nb,u,*,"hush-hush\nc,u,*,hush-hush`, /^3 +A quote is out of place/],
  [`${HEAD}\na,u,*,1.23457E+15`, /^2 secret A spreadsheet has rounded/],
  [`${HEAD}\n"4,567,890",u,*,hush-hush`, /^2 tenant 4,567,890 looks like a number/],
  [`${HEAD}\n'00123,u,*,hush-hush`, /^2 tenant '00123 looks like a number/],
  [`${HEAD}\na,,*,hush-hush`, /^2 url This is required/],
  [`${HEAD}\nTotal,,,`, /^2 url This is required/],
  [`${HEAD},paused\na,u,*,hush-hush,maybe`, /^2 paused Give true or false/],
  ['{"tenant": "a", "tenant_name": "A"}\n{"secret": hush-hush', /^2 +This is not valid JSON/],
])("names the line and the cause, but no secret, for %j", (text, words) => {
  const { errors } = read(text);
  expect(errors).toEqual([expect.stringMatching(words)]);
  expect(errors[0]).not.toContain("hush");
});

test("any text comes back from an exported cell, and none starts a formula", () => {
  const unit = fc.constantFrom(..."'=+-@＝ \t\r\n\",;a1E.");
  const text = fc.oneof(fc.string({ unit }), fc.constant("1E+5")).filter((text) => text.trim() !== "");
  fc.assert(
    fc.property(text, (description) => {
      const line = csvLineOf({ tenant: "a", url: URL, event_types: [], description });
      expect(line.split('"[]","",')[1]).not.toMatch(/^"\s*[=+@＝-]/);
      expect(read(csvHeader(COLUMNS).slice(1) + line).endpoints).toMatchObject([
        { description, event_types: [] },
      ]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
