// Cuts a document into parts that are parsed and drawn only when they come into view.

export interface Part {
  /** From 1. */
  line: number;
  lines: string[];
  diagram: boolean;
}

/** A longer part ends at its next outermost list item or paragraph. */
const LONG = 30;

export function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  let part: Part | undefined;
  let fence = "";
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [, marks = "", info = ""] = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    const closes = fence !== "" && marks.startsWith(fence) && !info.trim();
    const diagram = !fence && info.trim().toLowerCase() === "mermaid";
    if (!part || diagram || (!fence && startsPart(line, part))) {
      part = { line: index + 1, lines: [], diagram };
      parts.push(part);
    }
    if (!(diagram || (closes && part.diagram))) part.lines.push(line);
    if (closes && part.diagram) part = undefined;
    fence = closes ? "" : fence || marks;
  }
  return parts.filter(({ lines }) => lines.some((line) => line.trim()));
}

function startsPart(line: string, { lines }: Part): boolean {
  if (/^#{1,3}\s/.test(line)) return true;
  return lines.length >= LONG && (/^([-*+]|\d+[.)])\s/.test(line) || (/^\S/.test(line) && lines.at(-1) === ""));
}
