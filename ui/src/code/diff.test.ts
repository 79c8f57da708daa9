import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { Hunk } from "../protocol/generated";
import { layOut, numberOf } from "./diff";
import { highlight } from "./highlight";
import { spansOf } from "./words";

const diff = (...hunks: Hunk[]) => ({ path: "a.ts", lines: { added: 0, removed: 0 }, hunks, note: null });
const from = (start: number, ...lines: string[]) => ({ oldStart: start, newStart: start, lines });

test("lines are numbered on their own side, and gaps are counted", () => {
  const blocks = layOut(diff(from(3, " a", "-b", "-c", "+d"), { oldStart: 20, newStart: 19, lines: ["=mine"] }));
  expect(blocks.map((block) => [block.skipped, ...block.lines.map((line) => `${line.mark}${numberOf(line)}`)])).toEqual(
    [
      [0, " 3", "-4", "-5", "+4"],
      [14, "=19"],
    ],
  );
});

const spans = (...lines: string[]) => spansOf(layOut(diff(from(1, ...lines)))[0]?.lines ?? [], "a.txt");

test.each([
  [["-let total = add(1, 2);", "+let totals = add(1, 3);"], "total|2 / totals|3"],
  [["-call(first, second);", "+log();", "+call(first, third);"], "second /  / third"],
  [["-one thing entirely", "+quite another matter"], " / "],
  [["-今日は晴れです", "+今日は雨です"], "晴れ / 雨"],
  [["-a\r", "+a"], "\r / "],
])("in %j the changed words are marked", (lines, marked) => {
  const words = spans(...lines).map((line) => line.flatMap((span) => (span.marked ? [span.text] : [])).join("|"));
  expect(words.join(" / ")).toBe(marked);
});

test("marking keeps every character", () => {
  const line = fc.tuple(
    fc.constantFrom(" ", "-", "+"),
    fc.string({ unit: fc.constantFrom("a", "bc", " ", "(", "😀") }),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40 }), (lines) => {
      const drawn = spans(...lines.map((parts) => parts.join(""))).map((all) => all.map((span) => span.text).join(""));
      expect(drawn).toEqual(lines.map(([, text]) => text));
    }),
    { seed: 1 },
  );
});

test("colouring arrives later, and keeps every character", async () => {
  const lines = ["/* <b>", "", "*/ const a = '&amp;';"];
  await vi.waitFor(
    () => expect(highlight(lines, "src/A.TS")[0]).toEqual([{ text: "/* <b>", scope: "hljs-comment" }]),
    10_000,
  );
  expect(highlight(lines, "ts").map((spans) => spans.map((span) => span.text).join(""))).toEqual(lines);
});

test("a line over 600 characters leaves its block uncoloured", async () => {
  const scope = (length: number): string | undefined => highlight(["// a", "b".repeat(length)], "ts")[0]?.[0]?.scope;
  await vi.waitFor(() => expect(scope(600)).toBe("hljs-comment"), 10_000);
  expect([scope(601), scope(10_000_000)]).toEqual(["", ""]);
});
