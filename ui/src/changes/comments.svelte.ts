// Comments on a diff's lines, kept from the first letter until they are sent to the agent as one message.

import { recallList, rememberList } from "../state/saved";

export interface Place {
  path: string;
  /** The line's mark, number and text in the diff. */
  mark: string;
  number: number;
  code: string;
  /** Where it is in the file as that is now. */
  line: number;
}

export interface Comment extends Place {
  text: string;
}

const LONGEST_QUOTE = 300;

export function samePlace(one: Place, other: Place): boolean {
  return one.path === other.path && one.mark === other.mark && one.number === other.number && one.code === other.code;
}

export class Comments {
  all = $state.raw<Comment[]>([]);

  constructor(private readonly sessionId: string) {
    this.all = recallList(`comments.${sessionId}`);
  }

  at(place: Place): Comment | undefined {
    return this.all.find((comment) => samePlace(comment, place));
  }

  /** With no words, the comment goes. */
  write(place: Place, text: string): void {
    const others = this.all.filter((comment) => !samePlace(comment, place));
    this.#keep(text.trim() ? [...others, { ...place, text }] : others);
  }

  /** All of them in words, which leaves none. */
  take(): string {
    const sorted = this.all.toSorted((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
    this.#keep([]);
    const worded = sorted.map(({ path, mark, line, code, text }) => {
      const quote = Array.from(code.trim()).slice(0, LONGEST_QUOTE).join("");
      return `${path}:${line}${mark === "-" ? " (a line that was removed there)" : ""}\n> ${quote}\n${text.trim()}`;
    });
    return ["My comments on the changes:", ...worded].join("\n\n");
  }

  #keep(all: Comment[]): void {
    this.all = all;
    rememberList(`comments.${this.sessionId}`, all);
  }
}
