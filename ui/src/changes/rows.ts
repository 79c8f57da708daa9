// A file's diff as the items of a virtual list: each hunk's head, then its lines a few at a time.

import { chunks, linesOf, numberOf, runs, type Line } from "../code/diff";
import type { FileDiff, Hunk } from "../protocol/generated";
import type { Place } from "./comments.svelte";

export type Layout = "unified" | "split";

/** One line, or what each side has there. */
export type Row = (Line | undefined)[];

export type Item = { key: string } & (
  | { kind: "head"; hunk: Hunk; index: number; hidden: number }
  | { kind: "rows"; hunk: Hunk; rows: Row[] }
  | { kind: "tail" }
);

/** The unchanged lines that the user has asked to see, by the index of the hunk that follows them. */
type Revealed = ReadonlyMap<number, string[]>;

const ROWS_AT_ONCE = 40;
const CONTEXT_LINES = 3;
/** Minified files have lines that would take seconds to draw. */
const LONGEST_LINE = 5000;

export function itemsOf(diff: FileDiff, layout: Layout, revealed: Revealed, ended: boolean): Item[] {
  const items: Item[] = [];
  const add = (name: string, hunk: Hunk, shown: Hunk): void => {
    const lines = linesOf({ ...shown, lines: shown.lines.map(clipped) });
    const rows = layout === "split" ? sideBySide(lines) : lines.map((line) => [line]);
    chunks(rows, ROWS_AT_ONCE).forEach((part, at) =>
      items.push({ key: `${name}.${at}`, kind: "rows", hunk, rows: part }),
    );
  };
  const unchanged = (lines: string[], oldStart: number, newStart: number): Hunk => ({
    oldStart,
    newStart,
    lines: lines.map((line) => ` ${line}`),
  });

  let next = 1;
  diff.hunks.forEach((hunk, index) => {
    const above = revealed.get(index) ?? [];
    add(`above${index}`, hunk, unchanged(above, hunk.oldStart - above.length, hunk.newStart - above.length));
    items.push({ key: `head${index}`, kind: "head", hunk, index, hidden: hunk.newStart - next - above.length });
    add(`hunk${index}`, hunk, hunk);
    next = endOf(hunk).after;
  });
  const last = diff.hunks.at(-1);
  if (last && diff.note === null) {
    const { before, after } = endOf(last);
    add("below", last, unchanged(revealed.get(diff.hunks.length) ?? [], before, after));
    const mayGoOn = last.lines.slice(-CONTEXT_LINES).every((line) => line.startsWith(" "));
    if (mayGoOn && !ended) items.push({ key: "tail", kind: "tail" });
  }
  return items;
}

/** The numbers of the line after a hunk. */
export function endOf({ oldStart, newStart, lines }: Hunk): { before: number; after: number } {
  const without = (mark: string): number => lines.reduce((sum, line) => sum + Number(!line.startsWith(mark)), 0);
  return { before: oldStart + without("+"), after: newStart + without("-") };
}

export function placeOf(path: string, hunk: Hunk, line: Line): Place {
  const moved = (hunk.now?.line ?? hunk.newStart) - hunk.newStart;
  return { path, mark: line.mark, number: numberOf(line), code: line.text, line: Math.max(line.after + moved, 1) };
}

/** The line of the file, as it is now, at which a hunk's change begins. */
export function firstChange(hunk: Hunk): number {
  return (
    (hunk.now?.line ?? hunk.newStart) +
    Math.max(
      hunk.lines.findIndex((line) => !line.startsWith(" ")),
      0,
    )
  );
}

function sideBySide(lines: Line[]): Row[] {
  return runs(lines).flatMap(({ removed, added }) =>
    Array.from({ length: Math.max(removed.length, added.length) }, (_, at) => [removed[at], added[at]]),
  );
}

/** The line starts with its mark, which does not count. */
function clipped(line: string): string {
  const rest = line.length - 1 - LONGEST_LINE;
  return rest > 0 ? `${line.slice(0, -rest)} … and ${rest} more characters` : line;
}
