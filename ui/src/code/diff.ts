// Lays a diff out in blocks, each small enough to colour and draw within a frame.

import type { FileDiff } from "../protocol/generated";
import type { Span } from "./highlight";

export interface Line {
  /** Space, `+`, `-`, or `=` for a line of the user's that a restore keeps. */
  mark: string;
  number: number;
  text: string;
  /** The part that differs from the line that this one replaces or is replaced by. */
  changed?: [from: number, to: number];
}

export interface Block {
  /** How many unchanged lines are left out before it. */
  skipped: number;
  lines: Line[];
}

export const BLOCK_LINES = 80;

/** Stops after `limit` lines. */
export function layOut(diff: FileDiff, limit = Infinity): Block[] {
  // Line endings are shown only where they differ, since then they may be the change.
  const crlf = diff.hunks.every((hunk) => hunk.lines.every((line) => line.endsWith("\r")));
  const blocks: Block[] = [];
  let oldNumber: number | null = null;
  let room = limit;
  for (const hunk of diff.hunks) {
    if (room <= 0) break;
    const skipped = oldNumber === null ? 0 : hunk.oldStart - oldNumber;
    let [before, after] = [hunk.oldStart, hunk.newStart];
    const lines = hunk.lines.slice(0, room).map((line): Line => {
      const mark = line.charAt(0);
      const number = mark === "-" ? before : after;
      if (mark !== "+") before++;
      if (mark !== "-") after++;
      return { mark, number, text: line.slice(1, crlf ? -1 : undefined) };
    });
    pairUp(lines);
    for (let at = 0; at < lines.length; at += BLOCK_LINES) {
      blocks.push({ skipped: at === 0 ? skipped : 0, lines: lines.slice(at, at + BLOCK_LINES) });
    }
    oldNumber = before;
    room -= lines.length;
  }
  return blocks;
}

export function lineCount(diff: FileDiff): number {
  return diff.hunks.reduce((sum, hunk) => sum + hunk.lines.length, 0);
}

/** Splits spans at a range's ends, and marks those within it. */
export function markRange(spans: Span[], range: Line["changed"]): Span[] {
  if (!range) return spans;
  let start = 0;
  return spans.flatMap(({ text, scope }) => {
    const [from, to] = [Math.max(range[0] - start, 0), Math.max(range[1] - start, 0)];
    start += text.length;
    return [
      { text: text.slice(0, from), scope },
      { text: text.slice(from, to), scope, marked: true },
      { text: text.slice(to), scope },
    ].filter((span) => span.text);
  });
}

/** Where some lines are replaced by as many, compares them one to one. */
function pairUp(lines: Line[]): void {
  const marks = lines.map((line) => line.mark).join("");
  for (const { 1: removed = "", 2: added = "", index } of marks.matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      const [before, after] = [lines[at], lines[at + removed.length]];
      if (before && after) compare(before, after);
    }
  }
}

function compare(before: Line, after: Line): void {
  const words = (line: Line): string[] => line.text.match(/[\p{L}\p{N}\p{M}_]+|[^]/gu) ?? [];
  const [a, b] = [words(before), words(after)];
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [prefix, suffix] = [a.slice(0, head).join(""), a.slice(a.length - tail).join("")];
  if (!(prefix + suffix).trim()) return;
  for (const line of [before, after]) line.changed = [prefix.length, line.text.length - suffix.length];
}
