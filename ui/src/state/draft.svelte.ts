// A session's unsent text. It survives a restart, and nothing overwrites it.

import { recall, remember } from "./saved";

export class Draft {
  /** False while the text is too large to survive a restart. */
  saved = $state(true);
  #text = $state("");
  readonly #key: `draft.${string}`;

  constructor(sessionId: string) {
    this.#key = `draft.${sessionId}`;
    this.#text = recall(this.#key);
  }

  get text(): string {
    return this.#text;
  }

  set text(text: string) {
    this.#text = text;
    this.saved = remember(this.#key, text);
  }

  /** Puts a prompt before whatever is already written. */
  offer(prompt: string): void {
    const written = this.#text.trim();
    if (!written) this.text = prompt;
    else if (prompt && !`${written}\n\n`.startsWith(`${prompt.trim()}\n\n`)) this.text = `${prompt}\n\n${this.#text}`;
  }
}
