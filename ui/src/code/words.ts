// Colours a diff's lines, and marks the words that changed. It is done only for lines that are drawn.

import { diffArrays } from "diff";
import type { Line, Swap } from "./diff";
import { highlight, type Span } from "./highlight";

type Range = [from: number, to: number];

const MOST_WORDS = 2000;
const MOST_EDITS = 200;
/** With less than this share of the shorter side in common, it is a rewrite, and marks would only be noise. */
const LEAST_COMMON = 0.4;

const compared = new WeakMap<Swap, Map<Line, Range[]>>();

/** One list of spans for each line. */
export function spansOf(lines: Line[], path: string): Span[][] {
  // Each side is coloured as a text of its own: mixed, they need not parse.
  const side = (other: string): string[] => lines.map((line) => (line.mark === other ? "" : line.text));
  const after = highlight(side("-"), path);
  const before = lines.some((line) => line.mark === "-") ? highlight(side("+"), path) : after;
  return lines.map((line, index) => changedIn(line).reduce(mark, (line.mark === "-" ? before : after)[index] ?? []));
}

function changedIn(line: Line): Range[] {
  if (!line.swap) return [];
  const changes = compared.get(line.swap) ?? compare(line.swap);
  compared.set(line.swap, changes);
  return changes.get(line) ?? [];
}

interface Word {
  line: Line;
  at: number;
  text: string;
}

function compare({ removed, added }: Swap): Map<Line, Range[]> {
  const changes = new Map<Line, Range[]>();
  const [before, after] = [removed.flatMap(wordsOf), added.flatMap(wordsOf)];
  if (before.length + after.length > MOST_WORDS) return changes;
  const parts = diffArrays(before, after, { comparator: (a, b) => a.text === b.text, maxEditLength: MOST_EDITS }) ?? [];
  const common = parts.flatMap((part) => (part.added || part.removed ? [] : part.value));
  if (weight(common) < LEAST_COMMON * Math.min(weight(before), weight(after))) return changes;

  for (const { line, at, text } of parts.flatMap((part) => (part.added || part.removed ? part.value : []))) {
    const ranges = changes.get(line) ?? [];
    const last = ranges.at(-1);
    if (last && !line.text.slice(last[1], at).trim()) last[1] = at + text.length;
    else changes.set(line, [...ranges, [at, at + text.length]]);
  }
  // A line that is new all through says so by its colour.
  for (const [line, [first]] of changes) {
    if (first && line.text.slice(...first).trim() === line.text.trim()) changes.delete(line);
  }
  return changes;
}

/** The scripts that have no spaces are compared by the character. */
function wordsOf(line: Line): Word[] {
  const pattern = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}\p{M}_]+|[ \t]+|[^]/gu;
  return [...line.text.matchAll(pattern)].map(({ 0: text, index: at }) => ({ line, at, text }));
}

function weight(words: Word[]): number {
  return words.reduce((sum, word) => sum + word.text.trim().length, 0);
}

/** Splits spans at a range's ends, and marks those within it. */
function mark(spans: Span[], range: Range): Span[] {
  let start = 0;
  return spans.flatMap((span) => {
    const [from, to] = [Math.max(range[0] - start, 0), Math.max(range[1] - start, 0)];
    start += span.text.length;
    return [
      { ...span, text: span.text.slice(0, from) },
      { ...span, text: span.text.slice(from, to), marked: true },
      { ...span, text: span.text.slice(to) },
    ].filter((piece) => piece.text);
  });
}
