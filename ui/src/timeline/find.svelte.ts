// Find in a session. The harness searches all of it, and the timeline goes to each match in turn, the newest first.

import type { Host } from "../host/host";
import { call, messageOf } from "../protocol/client";
import type { Occurrences } from "../protocol/generated";
import type { History } from "./history.svelte";

export class Find {
  /** Counts the requests for the bar, each of which gives it the focus. 0 while it is closed. */
  opened = $state(0);
  query = $state("");
  problem = $state<string | null>(null);
  /** What the hits are for. */
  searched = $state("");
  /** The match on show, from 0 for the newest. */
  position = $state(0);
  #hits = $state.raw<Occurrences[]>([]);
  #searches = 0;

  readonly total = $derived(this.#hits.reduce((total, hit) => total + hit.count, 0));
  readonly current = $derived(this.opened ? this.#at(this.position) : undefined);

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
    private readonly history: History,
  ) {}

  /** New words start at their newest match. The same words again keep the place. */
  async search(): Promise<void> {
    const [query, search] = [this.query, ++this.#searches];
    try {
      const { hits } = await call(this.host, "_belay/history/find", { sessionId: this.sessionId, query });
      if (search !== this.#searches) return;
      const [again, before] = [query === this.searched, this.total];
      [this.#hits, this.searched, this.problem] = [hits, query, null];
      this.position = again && before > 0 ? Math.max(this.position + this.total - before, 0) : 0;
      if (!again) this.#show();
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  /** 1 goes to an older match, -1 to a newer one. */
  async step(by: 1 | -1): Promise<void> {
    this.opened ||= 1;
    if (this.query !== this.searched) return this.search();
    if (this.total > 0) this.position = (this.position + by + this.total) % this.total;
    this.#show();
  }

  #show(): void {
    if (this.current) this.history.wanted = { ...this.current, words: [this.searched] };
  }

  #at(position: number): { entry: number; occurrence: number } | undefined {
    let newer = 0;
    const hit = this.#hits.findLast(({ count }) => (newer += count) > position);
    return hit && { entry: hit.entry, occurrence: newer - 1 - position };
  }
}
