// Parses a growing text. Finished blocks keep their identity, so only the tail is parsed and drawn again.

import { Lexer, type MarkedToken, type Token } from "marked";
import remend from "remend";

/** A later line can still join the block before the last to it, as with a list's next item. */
const OPEN_BLOCKS = 2;
/** Drawing recurses, so a block nested deeper than this is shown as the text that it is. */
const DEEPEST = 40;
/** A list, table, quote or paragraph that grows longer than this is drawn in pieces until the text is complete. */
const LONGEST_OPEN = 4000;
/** A stretch ends with the block that takes it to this many characters. */
const STRETCH = 1500;

/** Neighbouring blocks, which are drawn or left out together. */
export interface Stretch {
  tokens: MarkedToken[];
  text: string;
}

export class Blocks {
  #frozen: MarkedToken[] = [];
  #frozenText = "";
  /** The heading of a table that goes on after the frozen text. */
  #heading = "";

  /** While `growing`, unfinished emphasis and links are closed for show. */
  parse(source: string, growing: boolean): MarkedToken[] {
    const text = source.replace(/\r\n?/g, "\n");
    if (!growing) {
      // Parsed whole, since a link may be defined in another block.
      return lex(text).filter(isDrawn);
    }
    if (!text.startsWith(this.#frozenText)) [this.#frozen, this.#frozenText, this.#heading] = [[], "", ""];
    let tail = this.#heading + text.slice(this.#frozenText.length);
    let tokens = lex(tail);
    const freeze = (raw: string, finished: MarkedToken[], heading = ""): void => {
      this.#frozen.push(...finished.filter(isDrawn));
      this.#frozenText = text.slice(0, this.#frozenText.length + raw.length - this.#heading.length);
      [this.#heading, tail] = [heading, heading + tail.slice(raw.length)];
    };
    const drawn = tokens.filter(isDrawn);
    const long = drawn.slice(-1).find(({ raw }) => raw.length > LONGEST_OPEN);
    const firstOpen = long ?? drawn.at(-OPEN_BLOCKS);
    while (firstOpen && tokens[0] && tokens[0] !== firstOpen && tail.startsWith(tokens[0].raw)) {
      freeze(tokens[0].raw, tokens.splice(0, 1));
    }
    const piece = long && pieceOf(long);
    if (piece && tail.startsWith(piece)) {
      freeze(piece, lex(piece), long.type === "table" ? `${piece.split("\n", 2).join("\n")}\n` : "");
      tokens = lex(tail);
    }
    const open = tokens.filter(isDrawn);
    const last = open.at(-1);
    if (last?.type === "paragraph" || last?.type === "list") {
      open.splice(-1, 1, ...lex(remend(last.raw, { linkMode: "text-only", katex: false })).filter(isDrawn));
    }
    return [...this.#frozen, ...open];
  }
}

/** Those of `earlier` that have not changed keep their identity. */
export function stretchesOf(blocks: MarkedToken[], earlier: Stretch[]): Stretch[] {
  const stretches: Stretch[] = [];
  let [start, length] = [0, 0];
  blocks.forEach((block, index) => {
    length += block.raw.length;
    if (length < STRETCH && index < blocks.length - 1) return;
    const known = earlier[stretches.length];
    const tokens = known?.tokens.at(-1) === block ? undefined : blocks.slice(start, index + 1);
    if (tokens) stretches.push({ tokens, text: tokens.map(({ raw }) => raw.trimEnd()).join("\n\n") });
    else if (known) stretches.push(known);
    [start, length] = [index + 1, 0];
  });
  return stretches;
}

/** The start of a block, up to the last place where the rest can stand alone. Code is cut when it is drawn. */
function pieceOf(block: MarkedToken): string {
  const upTo = (mark: string): string => block.raw.slice(0, block.raw.trimEnd().lastIndexOf(mark) + mark.length);
  switch (block.type) {
    case "list":
      return block.items
        .slice(0, -1)
        .map(({ raw }) => raw)
        .join("");
    case "table":
      return block.rows.length > 1 ? upTo("\n") : "";
    case "blockquote":
    case "paragraph":
      return upTo("\n") || (block.type === "paragraph" ? upTo(" ") || upTo("。") : "");
    default:
      return "";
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
