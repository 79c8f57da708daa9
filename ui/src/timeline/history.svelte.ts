// The stretch of a conversation that the timeline holds: the live rows, and older pages near where the user reads.

import type { Host } from "../host/host";
import { call, messageOf, newsOf } from "../protocol/client";
import type { Spend } from "../protocol/generated";
import { newCall } from "./calls";
import { Fold, sum, type Folded } from "./fold";
import type { Call, Row } from "./rows";

/** Past this many rows, those furthest from the reader are let go. */
export const MOST_ROWS = 400;

/** An entry to bring into view. */
export interface Place {
  entry: number;
  /** To be marked in it. */
  words?: string[];
  /** Which of the marks to show, from 0. */
  occurrence?: number;
  /** Its row takes the focus. */
  focus?: boolean;
}

type Page = Folded & { next: number };

export class History {
  /** The reader is at the end, and stays there as it grows. */
  following = $state(true);
  /** Where the timeline should go. It clears this once it is there. */
  wanted = $state.raw<Place | null>(null);
  /** The turn at the top of the view. */
  turn = 0;
  /** Why the last page could not be read. No other is asked for until this is cleared. */
  problem = $state<string | null>(null);
  live = $state.raw(new Fold().snapshot());
  #pages = $state.raw<Page[]>([]);
  #reading = $state(false);
  /** Counts what makes a page that is on its way useless. */
  #moves = 0;
  /** Live rows count up from 0, so older ones count down. */
  #lowestId = 0;

  /** No page is missing between the older rows and the live ones. */
  readonly joined = $derived((this.#pages.at(-1)?.next ?? this.live.start.first) === this.live.start.first);
  readonly #parts = $derived<Folded[]>(this.joined ? [...this.#pages, this.live] : this.#pages);
  readonly rows = $derived(this.#parts.flatMap((part) => part.rows));
  readonly #first = $derived(this.#parts[0]?.start.first ?? 0);
  readonly hasEarlier = $derived(this.#first !== 0);

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
  ) {}

  /** Unknown while part of the turn is missing. */
  spend(turn: number): Spend | undefined {
    if (!this.joined && turn === this.rows.at(-1)?.turn) return undefined;
    const spends = this.#parts.flatMap((part) => part.spends[turn] ?? []);
    return spends.length > 0 ? spends.reduce(sum) : undefined;
  }

  async readEarlier(): Promise<void> {
    if (this.#reading || this.problem || !this.hasEarlier) return;
    await this.#read(this.#first, undefined, (page) => nearest([page, ...this.#pages]));
  }

  async readLater(): Promise<void> {
    if (this.#reading || this.problem || this.joined) return;
    const holding = this.#pages.at(-1)?.next;
    await this.#read(this.live.start.first, holding, (page) => nearest([page, ...this.#pages.toReversed()]).reverse());
  }

  /** The first row that shows an entry, or the nearest, read if need be. */
  async rowOf(entry: number): Promise<Row | undefined> {
    this.following = false;
    const { first } = this.live.start;
    if (entry >= first) {
      if (!this.joined) this.forgetPages();
    } else if (entry < this.#first || entry >= (this.#pages.at(-1)?.next ?? first)) {
      await this.#read(first, entry, (page) => [page]);
    }
    return this.rows.find((row) => row.entry >= entry) ?? this.rows.at(-1);
  }

  /** A call that was abridged, with its output and its diff. */
  async whole(abridged: Call, entry: number): Promise<Call> {
    const page = await call(this.host, "_belay/history/entry", { sessionId: this.sessionId, entry });
    const update = newsOf(page).find((news) => "sessionUpdate" in news && news.sessionUpdate === "tool_call");
    return update ? { ...newCall(update), steps: abridged.steps } : abridged;
  }

  toLatest(): void {
    if (!this.joined) this.forgetPages();
    this.following = true;
  }

  forgetPages(): void {
    this.#moves++;
    this.#pages = [];
    this.#reading = false;
    this.problem = null;
  }

  async #read(before: number, holding: number | undefined, place: (page: Page) => Page[]): Promise<void> {
    const moves = ++this.#moves;
    this.#reading = true;
    this.problem = null;
    try {
      const page = await call(this.host, "_belay/history/page", { sessionId: this.sessionId, before, holding });
      if (moves !== this.#moves) return;
      const fold = new Fold(page.start, (this.#lowestId -= page.news.length));
      for (const news of newsOf(page)) fold.apply(news, 0);
      this.#pages = place({ ...fold.snapshot(), next: page.next });
    } catch (error) {
      if (moves !== this.#moves) return;
      this.problem = messageOf(error);
    }
    this.#reading = false;
  }
}

/** As many of the first pages as there is room for. */
function nearest(pages: Page[]): Page[] {
  let rows = 0;
  return pages.filter((page) => (rows += page.rows.length) - page.rows.length < MOST_ROWS);
}
