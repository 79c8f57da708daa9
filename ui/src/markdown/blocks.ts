// Parses a growing text. Finished blocks keep their identity, so only the tail is parsed and drawn again.

import { Lexer, type MarkedToken, type Token } from "marked";
import remend from "remend";

/** A later line can still join the block before the last to it, as with a list's next item. */
const OPEN_BLOCKS = 2;
/** Drawing recurses, so a block nested deeper than this is shown as the text that it is. */
const DEEPEST = 40;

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
  try {
    const tokens = new Lexer({ gfm: true, breaks: true }).lex(text) as MarkedToken[];
    return tokens.map((token) => (fits(token, DEEPEST) ? token : plain(token.raw)));
  } catch {
    // Nesting overflowed the parser's own stack.
    return [plain(text)];
  }
}

function fits(token: MarkedToken, depth: number): boolean {
  return depth > 0 && (childrenOf(token) as MarkedToken[]).every((child) => fits(child, depth - 1));
}

function childrenOf(token: MarkedToken): Token[] {
  if (token.type === "list") return token.items;
  if (token.type === "table") return [token.header, ...token.rows].flat().flatMap((cell) => cell.tokens);
  return "tokens" in token ? (token.tokens ?? []) : [];
}

function plain(text: string): MarkedToken {
  return { type: "html", raw: text, text, pre: false, block: true };
}

function isDrawn(token: MarkedToken): boolean {
  return token.type !== "space" && token.type !== "def";
}

/** The address, if it is of a kind that is safe to hand to the system. */
export function safeLink(href: string): string | null {
  return /^(https?:\/\/|mailto:)/i.test(href) ? href : null;
}
