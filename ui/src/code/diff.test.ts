import { expect, test, vi } from "vitest";
import type { Hunk } from "../protocol/generated";
import { layOut, markRange } from "./diff";
import { highlight } from "./highlight";

const diff = (...hunks: Hunk[]) => ({ path: "a.ts", lines: { added: 0, removed: 0 }, hunks, note: null });
const from = (start: number, ...lines: string[]) => ({ oldStart: start, newStart: start, lines });

test("lines are numbered on their own side, and gaps are counted", () => {
  const blocks = layOut(diff(from(3, " a", "-b", "-c", "+d"), { oldStart: 20, newStart: 19, lines: ["=mine"] }));
  expect(blocks.map((block) => [block.skipped, ...block.lines.map((line) => `${line.mark}${line.number}`)])).toEqual([
    [0, " 3", "-4", "-5", "+4"],
    [14, "=19"],
  ]);
});

test("a replaced line marks the words that differ", () => {
  const lines = layOut(diff(from(1, "-let total = 1;", "+let totals = 1;")))[0]?.lines ?? [];
  const marked = lines.flatMap(({ text, changed }) =>
    markRange([{ text, scope: "" }], changed).filter((span) => span.marked),
  );
  expect(marked.map((span) => span.text)).toEqual(["total", "totals"]);
});

test("line endings show only where they differ", () => {
  const texts = (...lines: string[]) => layOut(diff(from(1, ...lines)))[0]?.lines.map((line) => line.text);
  expect(texts("-a\r", "+b\r")).toEqual(["a", "b"]);
  expect(texts("-a\r", "+a")).toEqual(["a\r", "a"]);
});

test("colouring arrives later, and keeps every character", async () => {
  const lines = ["/* <b>", "", "*/ const a = '&amp;';"];
  await vi.waitFor(
    () => expect(highlight(lines, "src/A.TS")[0]).toEqual([{ text: "/* <b>", scope: "hljs-comment" }]),
    10_000,
  );
  expect(highlight(lines, "ts").map((spans) => spans.map((span) => span.text).join(""))).toEqual(lines);
});
