// A session's unsent message. It survives a restart, and nothing overwrites it.

import { Comments } from "../changes/comments.svelte";
import { forgetHistory } from "../composer/history";
import { TYPING_PAUSE } from "../styles/timings";
import { isOwnCommand, type Attached, type Message } from "./attachments";
import { recallPasted, rememberPasted } from "./pasted";
import { recall, recallList, remember, rememberList } from "./saved";

export class Draft {
  readonly comments: Comments;
  #text = $state("");
  #attachments = $state.raw<Attached[]>([]);
  #saved = $state({ text: true, pasted: true });
  #writtenAt = -Infinity;

  constructor(private readonly sessionId: string) {
    this.comments = new Comments(sessionId);
    this.#text = recall(`draft.${sessionId}`);
    this.#attachments = recallList(`attached.${sessionId}`);
    if (recall(`pasted.${sessionId}`)) recallPasted(sessionId).then((items) => this.attach(items), reportError);
  }

  /** False while it is too large to survive a restart. */
  get saved(): boolean {
    return this.#saved.text && this.#saved.pasted;
  }

  get text(): string {
    return this.#text;
  }

  set text(text: string) {
    this.#text = text;
    this.#writtenAt = text ? performance.now() : -Infinity;
    this.#saved.text = remember(`draft.${this.sessionId}`, text);
  }

  get attachments(): Attached[] {
    return this.#attachments;
  }

  set attachments(attachments: Attached[]) {
    const isPasted = (item: Attached): boolean => !("path" in item);
    const [pasted, wasPasted] = [attachments.filter(isPasted), this.#attachments.some(isPasted)];
    this.#attachments = attachments;
    rememberList(
      `attached.${this.sessionId}`,
      attachments.filter((item) => !isPasted(item)),
    );
    if (pasted.length === 0 && !wasPasted) return;
    remember(`pasted.${this.sessionId}`, pasted.length > 0 ? "yes" : "");
    rememberPasted(this.sessionId, pasted).then(
      () => (this.#saved.pasted = true),
      () => (this.#saved.pasted = pasted.length === 0),
    );
  }

  get empty(): boolean {
    return !this.#text.trim() && this.#attachments.length === 0;
  }

  isBeingWritten(): boolean {
    return performance.now() - this.#writtenAt < TYPING_PAUSE;
  }

  /** Adds those that are not there yet. */
  attach(items: Attached[]): void {
    const identity = (item: Attached): string => ("path" in item ? item.path : "data" in item ? item.data : item.text);
    const all = [...this.#attachments, ...items];
    const identities = all.map(identity);
    this.attachments = all.filter((item, index) => identities.indexOf(identity(item)) === index);
  }

  /** Leaves the draft empty, but a command leaves the attachments for the next prompt. */
  take(): Message {
    const [runs, words] = [isOwnCommand(this.#text), this.#text.trim()];
    // A space before a `!` makes it an ordinary prompt.
    const message = {
      text: !runs && isOwnCommand(words) ? ` ${words}` : words,
      attachments: runs ? [] : this.#attachments,
    };
    this.text = "";
    if (!runs) this.attachments = [];
    return message;
  }

  /** Forgets all that the window holds of the session's writing. */
  discard(): void {
    this.text = "";
    this.attachments = [];
    this.comments.take();
    forgetHistory(this.sessionId);
  }

  /** Puts a prompt before whatever is already written. */
  offer(prompt: string, attachments: Attached[] = []): void {
    const written = this.#text.trim();
    if (!written) this.text = prompt;
    else if (prompt && !`${written}\n\n`.startsWith(`${prompt.trim()}\n\n`)) {
      // Joined to other words, a command would run those too.
      this.text = `${isOwnCommand(prompt) ? " " : ""}${prompt}\n\n${this.#text}`;
    }
    this.attach(attachments);
  }
}
