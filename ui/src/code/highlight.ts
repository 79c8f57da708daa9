// Colours code. A grammar is fetched when first needed; until then, and for odd input, text stays plain.

import type { LanguageFn } from "highlight.js";
import type { createLowlight } from "lowlight";
import { SvelteSet } from "svelte/reactivity";
import { GRAMMARS, languageOf } from "./languages";

export interface Span {
  text: string;
  /** The highlighter's class names, or nothing. */
  scope: string;
  /** This part differs from the line's other version. */
  marked?: boolean;
}

type Engine = ReturnType<typeof createLowlight>;
type Node = ReturnType<Engine["highlight"]>["children"][number];

/** Grammars are regular expressions, which minified or hostile lines can stall. */
const LONGEST_LINE = 600;

let engine: Engine | undefined;
const asked = new Set<string>();
const loaded = new SvelteSet<string>();

/** One list of spans for each line. `hint` is a path or a fence's language. Reactive: it improves once loaded. */
export function highlight(lines: string[], hint: string): Span[][] {
  const language = languageOf(hint);
  if (language) void load(language);
  if (!language || !loaded.has(language) || !engine || lines.some((line) => line.length > LONGEST_LINE)) {
    return lines.map((text) => [{ text, scope: "" }]);
  }
  const result: Span[][] = [[]];
  const walk = (node: Node, scope: string): void => {
    if (node.type === "element") {
      for (const child of node.children) walk(child, String(node.properties.className).replaceAll(",", " "));
    } else if (node.type === "text") {
      node.value.split("\n").forEach((text, index) => {
        if (index > 0) result.push([]);
        if (text) result.at(-1)?.push({ text, scope });
      });
    }
  };
  for (const node of engine.highlight(language, lines.join("\n")).children) walk(node, "");
  return result;
}

async function load(language: keyof typeof GRAMMARS): Promise<void> {
  if (asked.has(language)) return;
  asked.add(language);
  const fetchGrammar: () => Promise<{ default: LanguageFn }> = GRAMMARS[language];
  const [{ createLowlight }, grammar] = await Promise.all([import("./engine"), fetchGrammar()]);
  engine ??= createLowlight();
  engine.register(language, grammar.default);
  loaded.add(language);
}
