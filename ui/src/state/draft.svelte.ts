// A session's unsent message. It survives a restart, a pasted image aside, and nothing overwrites it.

import type { Attached, Message } from "./attachments";
import { recall, recallList, remember, rememberList } from "./saved";

export class Draft {
  /** False while the text is too large to survive a restart. */
  saved = $state(true);
  #text = $state("");
  #attachments = $state.raw<Attached[]>([]);

  constructor(private readonly sessionId: string) {
    this.#text = recall(`draft.${sessionId}`);
    this.#attachments = recallList(`attached.${sessionId}`);
  }

  get text(): string {
    return this.#text;
  }

  set text(text: string) {
    this.#text = text;
    this.saved = remember(`draft.${this.sessionId}`, text);
  }

  get attachments(): Attached[] {
    return this.#attachments;
  }

  set attachments(attachments: Attached[]) {
    this.#attachments = attachments;
    // One image could take the room of every session's draft.
    const light = attachments.filter((item) => "path" in item);
    rememberList(`attached.${this.sessionId}`, light);
  }

  get empty(): boolean {
    return !this.#text.trim() && this.#attachments.length === 0;
  }

  get hasPasted(): boolean {
    return this.#attachments.some((item) => "data" in item);
  }

  /** Adds those that are not there yet. */
  attach(items: Attached[]): void {
    const identity = (item: Attached): string => ("path" in item ? item.path : item.data);
    const all = [...this.#attachments, ...items];
    const identities = all.map(identity);
    this.attachments = all.filter((item, index) => identities.indexOf(identity(item)) === index);
  }

  /** Leaves the draft empty. */
  take(): Message {
    const message = { text: this.#text.trim(), attachments: this.#attachments };
    this.text = "";
    this.attachments = [];
    return message;
  }

  /** Puts a prompt before whatever is already written. */
  offer(prompt: string, attachments: Attached[] = []): void {
    const written = this.#text.trim();
    if (!written) this.text = prompt;
    else if (prompt && !`${written}\n\n`.startsWith(`${prompt.trim()}\n\n`)) this.text = `${prompt}\n\n${this.#text}`;
    this.attach(attachments);
  }
}
