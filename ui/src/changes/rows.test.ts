import { expect, test } from "vitest";
import { itemsOf, placeOf } from "./rows";

const hunk = {
  oldStart: 10,
  newStart: 12,
  lines: [" a", "-b", "-c", "+d", " e", "+f", " g", " h", " i"],
  now: { fate: "standing" as const, line: 20, id: "x" },
};
const diff = { path: "a.ts", lines: { added: 2, removed: 2 }, hunks: [hunk], note: null };

test("side by side, replaced lines face each other and lone ones face nothing", () => {
  const [head, lines, tail] = itemsOf(diff, "split", new Map(), false);
  expect([head, tail]).toMatchObject([{ hidden: 11 }, { kind: "tail" }]);
  const rows = lines?.kind === "rows" ? lines.rows : [];
  expect(rows.map((row) => row.map((line) => line?.text ?? "_").join("")).join(" ")).toBe("aa bd c_ ee _f gg hh ii");
  // A comment names the line as the file is now.
  const added = rows[1]?.[1];
  expect(added && placeOf("a.ts", hunk, added)).toMatchObject({ number: 13, line: 21, code: "d" });
});

test("revealed lines are numbered on both sides, and leave the gap", () => {
  const revealed = new Map([
    [0, ["y", "z"]],
    [1, ["j"]],
  ]);
  expect(itemsOf(diff, "unified", revealed, true)).toMatchObject([
    { rows: [[{ before: 8, after: 10, text: "y" }], [{ text: "z" }]] },
    { hidden: 9 },
    { kind: "rows" },
    { rows: [[{ before: 17, after: 19, text: "j" }]] },
  ]);
});

test.each([
  [5000, ""],
  [5002, " … and 2 more characters"],
  [8_000_000, " … and 7995000 more characters"],
])("of a line of %i characters, 5,000 are drawn", (length, rest) => {
  const long = { ...diff, hunks: [{ ...hunk, lines: [`+${"a".repeat(length)}`] }] };
  const [, lines] = itemsOf(long, "unified", new Map(), true);
  expect(lines).toMatchObject({ rows: [[{ text: "a".repeat(5000) + rest }]] });
});
