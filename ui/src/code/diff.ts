// Lays a diff out in blocks, each small enough to colour and draw within a frame.

import type { FileDiff, Hunk } from "../protocol/generated";

export interface Line {
  /** Space, `+`, `-`, or `=` for a line of the user's that a restore keeps. */
  mark: string;
  /** Its number on each side. On a side that lacks it, that of the line that follows. */
  before: number;
  after: number;
  text: string;
  /** The lines that its words are compared within. */
  swap?: Swap;
}

/** Lines that were replaced, and those that replace them. */
export interface Swap {
  removed: Line[];
  added: Line[];
}

export interface Block {
  /** How many unchanged lines are left out before it. */
  skipped: number;
  lines: Line[];
}

export const BLOCK_LINES = 80;
/** A longer replacement is compared line by line. */
const LONGEST_SWAP = 24;

/** Stops after `limit` lines. */
export function layOut(diff: FileDiff, limit = Infinity): Block[] {
  const blocks: Block[] = [];
  let next: number | null = null;
  let room = limit;
  for (const hunk of diff.hunks) {
    if (room <= 0) break;
    const lines = linesOf({ ...hunk, lines: hunk.lines.slice(0, room) });
    const skipped = next === null ? 0 : hunk.oldStart - next;
    chunks(lines, BLOCK_LINES).forEach((part, index) => blocks.push({ skipped: index ? 0 : skipped, lines: part }));
    next = hunk.oldStart + lines.filter((line) => line.mark !== "+").length;
    room -= lines.length;
  }
  return blocks;
}

export function linesOf(hunk: Hunk): Line[] {
  let [before, after] = [hunk.oldStart, hunk.newStart];
  const lines = hunk.lines.map((marked): Line => {
    const line = { mark: marked.charAt(0), before, after, text: marked.slice(1) };
    if (line.mark !== "+") before++;
    if (line.mark !== "-") after++;
    return line;
  });
  const join = (swap: Swap): void => [...swap.removed, ...swap.added].forEach((line) => (line.swap = swap));
  for (const { removed, added } of runs(lines)) {
    if (removed === added || removed.length === 0 || added.length === 0) continue;
    if (removed.length + added.length <= LONGEST_SWAP) join({ removed, added });
    else
      removed.slice(0, added.length).forEach((line, at) => join({ removed: [line], added: added.slice(at, at + 1) }));
  }
  return lines;
}

/** Cuts lines into what each side has at one place. For unchanged lines, the two are one list. */
export function runs(lines: Line[]): Swap[] {
  const marks = lines.map((line) => line.mark).join("");
  return [...marks.matchAll(/(-+)(\+*)|\++|[^-+]+/g)].map(({ 0: run, 1: removed = "", index }) => {
    const added = lines.slice(index + removed.length, index + run.length);
    return { removed: /^[-+]/.test(run) ? lines.slice(index, index + removed.length) : added, added };
  });
}

export function numberOf(line: Line): number {
  return line.mark === "-" ? line.before : line.after;
}

export function lineCount(diff: FileDiff): number {
  return diff.hunks.reduce((sum, hunk) => sum + hunk.lines.length, 0);
}

export function chunks<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
