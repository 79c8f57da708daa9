// What the composer offers for the word at the caret: commands after `/`, files after `@`.

import type { AvailableCommand } from "@agentclientprotocol/sdk";
import type { Host } from "../host/host";
import { call, messageOf } from "../protocol/client";
import { COMMANDS } from "../session/commands";

export type Suggestion = { name: string; hint: string; input?: string } | { path: string };

/** A mention that is being typed. `start` is at its `@`. */
interface Mention {
  start: number;
  end: number;
  query: string;
}

const LONGEST_QUERY = 256;

export function mentionAt(text: string, caret: number): Mention | null {
  const query = /(?:^|[\s(])@([^\s]*)$/.exec(text.slice(Math.max(caret - LONGEST_QUERY, 0), caret))?.[1];
  return query === undefined ? null : { start: caret - query.length - 1, end: caret, query };
}

/** The window's own commands stand in for the harness's of the same name. One that is typed in full comes first. */
function commandsFor(typed: string, offered: AvailableCommand[]): Suggestion[] {
  const theirs = offered
    .map(({ name, description, input }) => ({ name: `/${name}`, hint: description, input: input?.hint }))
    .filter(({ name }) => !COMMANDS.some((own) => own.name === name));
  return [...COMMANDS, ...theirs]
    .filter(({ name }) => name.toLowerCase().startsWith(typed))
    .sort((a, b) => Number(b.name === typed) - Number(a.name === typed));
}

export class Suggestions {
  items = $state.raw<Suggestion[]>([]);
  chosen = $state(0);
  mention = $state.raw<Mention | null>(null);
  /** Why there is no file to choose. */
  remark = $state("");
  /** Settles once `items` answers the latest text. */
  settled: Promise<void> | null = null;

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
  ) {}

  update(text: string, caret: number, offered: AvailableCommand[] = []): void {
    const mention = mentionAt(text, caret);
    if (mention) {
      if (!this.mention) this.close();
      this.mention = mention;
      this.settled ??= this.#search();
    } else {
      this.close();
      if (/^\/\S*$/.test(text)) this.items = commandsFor(text.toLowerCase(), offered);
    }
  }

  close(): void {
    this.#show([], "");
    this.mention = null;
  }

  /** One search at a time, however fast the typing. */
  async #search(): Promise<void> {
    for (let asked: Mention | null = null; this.mention && this.mention !== asked;) {
      asked = this.mention;
      const found = await call(this.host, "_belay/files/find", { sessionId: this.sessionId, query: asked.query }).then(
        ({ paths }) => ({ paths, remark: "No file matches." }),
        (error: unknown) => ({ paths: [], remark: messageOf(error) }),
      );
      const items = found.paths.map((path) => ({ path }));
      if (this.mention === asked) this.#show(items, items.length > 0 ? "" : found.remark);
    }
    this.settled = null;
  }

  #show(items: Suggestion[], remark: string): void {
    this.items = items;
    this.remark = remark;
    this.chosen = 0;
  }
}
