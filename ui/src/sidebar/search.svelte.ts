// A search through all sessions. It asks for a slice at a time, and stops when it has enough or the query changes.

import type { Host } from "../host/host";
import { call, messageOf } from "../protocol/client";
import type { SessionMatches } from "../protocol/generated";

const ENOUGH = 20;

export class Search {
  /** The query that `found` answers. */
  query = $state("");
  found = $state.raw<SessionMatches[]>([]);
  busy = $state(false);
  problem = $state<string | null>(null);
  /** Set while older sessions are still unsearched. */
  cursor = $state<string | null>(null);
  #latest = 0;

  constructor(private readonly host: Host) {}

  /** What is on show stays until there is something to replace it with. */
  async start(query: string): Promise<void> {
    this.stop();
    if (query.trim()) await this.#go(query, [], undefined);
    else [this.query, this.found, this.cursor, this.problem] = ["", [], null, null];
  }

  async more(): Promise<void> {
    if (this.cursor && !this.busy) await this.#go(this.query, this.found, this.cursor);
  }

  stop(): void {
    this.#latest++;
    this.busy = false;
  }

  async #go(query: string, found: SessionMatches[], cursor: string | undefined): Promise<void> {
    const mine = this.#latest;
    const wanted = found.length + ENOUGH;
    this.busy = true;
    this.problem = null;
    try {
      do {
        const slice = await call(this.host, "_belay/library/search", { query, cursor });
        if (mine !== this.#latest) return;
        if (slice.sessions.length > 0) found = [...found, ...slice.sessions];
        cursor = slice.nextCursor ?? undefined;
        [this.query, this.found, this.cursor] = [query, found, slice.nextCursor];
      } while (cursor && found.length < wanted);
    } catch (error) {
      if (mine !== this.#latest) return;
      [this.found, this.cursor, this.problem] = [found, null, messageOf(error)];
    }
    this.busy = false;
  }
}
