// Takes the timeline to the place that is wanted, and keeps the sought words marked while rows come and go.

import { tick, untrack } from "svelte";
import type { Session } from "../state/session.svelte";
import type { Place } from "./history.svelte";
import { paint, rangesOf, scrollToRange } from "./marks";

export interface List {
  show: (index: number) => Promise<void>;
}

export class Guide {
  /** The last place that was reached, with its row and that row's entry. */
  #reached = $state.raw<(Place & { row: number; fromFind: boolean }) | null>(null);
  /** Which of its marks has been scrolled to. The wanted one may come later, from a row that is still opening. */
  #seen = -1;

  constructor(
    private readonly session: Session,
    private readonly list: () => List | undefined,
  ) {}

  get flashed(): number | undefined {
    return this.#place?.focus ? undefined : this.#place?.row;
  }

  /** Closing the find bar ends its marks. */
  get #place(): (Place & { row: number }) | null {
    return this.#reached?.fromFind && !this.session.find.current ? null : this.#reached;
  }

  readonly attach = (root: HTMLElement): void => {
    const { history } = this.session;
    $effect(() => {
      const { wanted } = history;
      if (wanted && this.session.link === "open") void untrack(() => this.#go(wanted, root));
    });

    $effect(() => {
      if (history.following && !this.session.find.current) this.#reached = null;
    });

    $effect(() => {
      const place = this.#place;
      if (!place?.words?.length) return;
      const observer = new MutationObserver(() => this.#mark(place, root));
      observer.observe(root, { childList: true, characterData: true, subtree: true });
      this.#mark(place, root);
      return () => {
        observer.disconnect();
        CSS.highlights.clear();
      };
    });
  };

  async #go(wanted: Place, root: HTMLElement): Promise<void> {
    const { history, expanded, find } = this.session;
    const row = await history.rowOf(wanted.entry);
    await tick();
    if (history.wanted !== wanted) return;
    if (row && !history.problem) {
      await this.list()?.show(history.rows.findIndex(({ id }) => id === row.id));
      if (history.wanted !== wanted) return;
      const place = { ...wanted, entry: row.entry, row: row.id, fromFind: find.current?.entry === wanted.entry };
      const fewer = place.words && !this.#rangesAt(place, root)[place.occurrence ?? 0];
      const closed = history.rows.filter(({ entry, kind }) => entry === row.entry && (fewer || kind === "thought"));
      if (place.words) for (const { id } of closed) expanded.set(id, true);
      if (place.focus) rowsAt(place, root).at(-1)?.focus({ preventScroll: true });
      [this.#reached, this.#seen] = [place, -1];
    }
    history.wanted = null;
  }

  #mark(place: Place, root: HTMLElement): void {
    const rows = [...root.querySelectorAll("[data-entry]")];
    paint(
      "found",
      rows.flatMap((row) => rangesOf(row, place.words ?? [])),
    );
    // What is drawn can hold fewer matches than its source.
    const ranges = this.#rangesAt(place, root);
    const nearest = Math.min(place.occurrence ?? 0, ranges.length - 1);
    const current = ranges[nearest];
    paint("current", current ? [current] : []);
    if (current && nearest > this.#seen) scrollToRange(current, root);
    // Plain text that stands in for what is far away is about to be drawn, which moves the match.
    if (!current?.startContainer.parentElement?.matches(".far")) this.#seen = Math.max(this.#seen, nearest);
  }

  #rangesAt(place: Place, root: HTMLElement): Range[] {
    return rowsAt(place, root).flatMap((row) => rangesOf(row, place.words ?? []));
  }
}

function rowsAt({ entry }: Place, root: HTMLElement): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>(`[data-entry="${entry}"]`)];
}
