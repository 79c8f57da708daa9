// Parses a growing text. Finished blocks keep their identity, so only the tail is parsed and drawn again.

import { Lexer, type MarkedToken } from "marked";
import remend from "remend";

/** A later line can still join the block before the last to it, as with a list's next item. */
const OPEN_BLOCKS = 2;
/** Past these, parsing could stall the window, so the text is shown as it is. */
const LONGEST_LINE = 20_000;
const DEEPEST = /^[\s>]{200}/;

export class Blocks {
  #frozen: MarkedToken[] = [];
  #frozenText = "";

  /** While `growing`, unfinished emphasis and links are closed for show. */
  parse(source: string, growing: boolean): MarkedToken[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!growing) {
      // Parsed whole, since a link may be defined in another block.
      return lex(text).filter(isDrawn);
    }
    if (!text.startsWith(this.#frozenText)) [this.#frozen, this.#frozenText] = [[], ""];
    const tokens = lex(text.slice(this.#frozenText.length));
    const firstOpen = tokens.filter(isDrawn).at(-OPEN_BLOCKS);
    let length = this.#frozenText.length;
    while (firstOpen && tokens[0] && tokens[0] !== firstOpen && text.startsWith(tokens[0].raw, length)) {
      length += tokens[0].raw.length;
      this.#frozen.push(...tokens.splice(0, 1).filter(isDrawn));
    }
    this.#frozenText = text.slice(0, length);
    const open = tokens.filter(isDrawn);
    const last = open.at(-1);
    if (last?.type === "paragraph" || last?.type === "list") {
      open.splice(-1, 1, ...lex(remend(last.raw, { linkMode: "text-only", katex: false })).filter(isDrawn));
    }
    return [...this.#frozen, ...open];
  }
}

function lex(text: string): MarkedToken[] {
  const plain: MarkedToken[] = [{ type: "html", raw: text, text, pre: false, block: true }];
  if (text.split("\n").some((line) => line.length > LONGEST_LINE || DEEPEST.test(line))) return plain;
  try {
    return new Lexer({ gfm: true, breaks: true }).lex(text) as MarkedToken[];
  } catch {
    // Nesting overflowed the stack.
    return plain;
  }
}

function isDrawn(token: MarkedToken): boolean {
  return token.type !== "space" && token.type !== "def";
}

/** The address, if it is of a kind that is safe to hand to the system. */
export function safeLink(href: string): string | null {
  return /^(https?:\/\/|mailto:)/i.test(href) ? href : null;
}
