import fc from "fast-check";
import { expect, test } from "vitest";
import { Blocks, safeLink, stretchesOf, type Stretch } from "./blocks";

test("finished blocks keep their identity while the text grows", () => {
  const blocks = new Blocks();
  const first = blocks.parse("# One\n\ntwo\n\nthree\n\nfo", true);
  const second = blocks.parse("# One\n\ntwo\n\nthree\n\nfour **bo", true);
  expect(second[0]).toBe(first[0]);
  expect(second[1]).toBe(first[1]);
  expect(second.at(-1)).toMatchObject({ tokens: [{ type: "text" }, { type: "strong" }] });
});

test("how a text was cut never changes its blocks", () => {
  const line = fc.constantFrom(
    "",
    "",
    "words",
    "# head",
    "- item",
    "  more",
    "1. one",
    "```",
    "> quote",
    "a | b",
    "--|--",
    "===",
  );
  fc.assert(
    fc.property(
      fc.array(line, { maxLength: 25, size: "max" }),
      fc.integer({ min: 1, max: 9 }),
      fc.constantFrom("\n", "\r\n"),
      (lines, step, end) => {
        const text = [...lines, "", "# end"].join(end);
        const blocks = new Blocks();
        for (let length = 0; length < text.length; length += step) blocks.parse(text.slice(0, length), true);
        const outline = (from: Blocks) => from.parse(text, true).map((token) => [token.type, token.raw.trim()]);
        expect(outline(blocks)).toEqual(outline(new Blocks()));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["paragraph", "", "word "],
  ["list", "", "- word\n"],
  ["list", "", "1. word\n\n"],
  ["blockquote", "", "> word\n"],
  ["table", "a | b\n--|--\n", "word | b\n"],
])("a long %s is parsed a piece at a time, and loses nothing", (type, start, part) => {
  const text = `# Title\n\n${start}${part.repeat(3000)}`;
  const blocks = new Blocks();
  let stretches: Stretch[] = [];
  for (let length = 0; length < text.length + 499; length += 499) {
    const earlier = stretches;
    stretches = stretchesOf(blocks.parse(text.slice(0, length), true), earlier);
    const redrawn = stretches.filter((stretch) => !earlier.includes(stretch));
    expect(redrawn.map(({ text }) => text).join("").length).toBeLessThan(5000);
  }
  const pieces = stretches.flatMap(({ tokens }) => tokens).slice(1);
  expect(new Set(pieces.map((piece) => piece.type))).toEqual(new Set([type]));
  expect(pieces.flatMap(({ raw }) => raw.match(/word/g) ?? [])).toHaveLength(3000);
  expect(blocks.parse(text, false)).toHaveLength(2);
});

test.each([39, 100, 5000])("nesting %i deep is shown as plain text", (depth) => {
  const text = `${">".repeat(depth)} deep`;
  expect(new Blocks().parse(text, false)).toMatchObject([{ type: "html", text }]);
});

test("nesting of 40 levels, with the paragraph and its text, is drawn", () => {
  expect(new Blocks().parse(`${">".repeat(38)} deep`, false)).toMatchObject([{ type: "blockquote" }]);
});

test("only web and mail addresses become links", () => {
  const addresses = ["https://a.example", "MAILTO:a@a.example", "javascript:alert(1)", "file:///etc", "src/a.rs"];
  expect(addresses.filter(safeLink)).toEqual(["https://a.example", "MAILTO:a@a.example"]);
});
