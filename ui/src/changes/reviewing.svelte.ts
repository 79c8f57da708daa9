// A review in progress: which changes, which file, and what is being taken back.

import { SvelteMap } from "svelte/reactivity";
import { hostOf } from "../cloud/hosts.svelte";
import type { Host } from "../host/host";
import { call, failureOf, messageOf } from "../protocol/client";
import type { ChangedFile, FileDiff, Hunk } from "../protocol/generated";
import { applyIfPlain } from "../session/actions";
import { attachedPath } from "../state/attachments";
import type { Review, Target } from "../state/dialogs";
import { recall, remember } from "../state/saved";
import type { Session } from "../state/session.svelte";
import { Task } from "../state/task.svelte";
import type { Place } from "./comments.svelte";
import { endOf, type Layout } from "./rows";

const LINES_AT_ONCE = 200;

export class Reviewing {
  over = $state.raw<Review["over"]>({});
  /** Null until they are known. */
  files = $state.raw<ChangedFile[] | null>(null);
  filesProblem = $state<string | null>(null);
  filter = $state("");
  path = $state("");
  /** While a file's diff is fetched again, the old one stays. */
  diff = $state.raw<FileDiff | null>(null);
  diffProblem = $state<string | null>(null);
  readonly revealed = new SvelteMap<number, string[]>();
  /** The last revealed line is the file's last. */
  ended = $state(false);
  layout = $state<Layout>(recall("diffLayout") === "split" ? "split" : "unified");
  /** Where a comment is being written. */
  commenting = $state.raw<Place | null>(null);
  /** A restore that the user must look at first. */
  previewing = $state.raw<Target | null>(null);
  /** What was last taken back, to bring it back. */
  taken = $state.raw<{ what: string; restoreId: string } | null>(null);
  readonly task = new Task();

  readonly listed = $derived.by(() => {
    const wanted = this.filter.trim().toLowerCase();
    return (this.files ?? []).filter((file) => file.path.toLowerCase().includes(wanted));
  });

  #asked = { files: 0, diff: 0 };

  constructor(
    private readonly host: Host,
    readonly session: Session,
    { over, first }: Review,
  ) {
    this.over = over;
    this.path = first ?? "";
  }

  /** A command's changes are taken back with their turn. */
  get canTakeBack(): boolean {
    return !this.over.toolCallId;
  }

  /** Only the desktop has an editor beside it, and only for this computer's files. */
  get canOpen(): boolean {
    return this.host.openFile !== undefined && hostOf(this.session.id) === undefined;
  }

  async lookOver(over: Review["over"]): Promise<void> {
    this.over = over;
    this.files = this.diff = null;
    await this.refresh();
  }

  async refresh(): Promise<void> {
    const mine = ++this.#asked.files;
    try {
      const { files } = await call(this.host, "_belay/changes/files", { sessionId: this.session.id, ...this.over });
      if (mine !== this.#asked.files) return;
      // A file that has left the list gives way to the one that followed it.
      const shown =
        files.find(({ path }) => path === this.path) ?? files.find(({ path }) => path > this.path) ?? files.at(-1);
      [this.files, this.filesProblem] = [files, null];
      await this.show(shown?.path ?? "");
    } catch (error) {
      if (mine === this.#asked.files) this.filesProblem = messageOf(error);
    }
  }

  async show(path: string): Promise<void> {
    const mine = ++this.#asked.diff;
    if (path !== this.path) this.diff = this.commenting = null;
    [this.path, this.diffProblem] = [path, null];
    if (!path) return;
    try {
      const diff = await call(this.host, "_belay/changes/diff", this.#change());
      if (mine !== this.#asked.diff) return;
      const ids = (hunks: Hunk[] = []): string => hunks.map((hunk) => hunk.now?.id).join();
      if (!this.diff || ids(diff.hunks) !== ids(this.diff.hunks)) {
        this.revealed.clear();
        this.ended = false;
      }
      this.diff = diff;
    } catch (error) {
      if (mine === this.#asked.diff) this.diffProblem = messageOf(error);
    }
  }

  /** The file on show is always one that the filter lets through, if any is. */
  narrow(filter: string): void {
    this.filter = filter;
    const [first] = this.listed;
    if (first && !this.listed.some((file) => file.path === this.path)) void this.show(first.path);
  }

  setLayout(layout: Layout): void {
    this.layout = layout;
    remember("diffLayout", layout);
  }

  /** Shows more of the `hidden` lines above a hunk or, with an index past the last, of those below that. */
  reveal(index: number, hidden = LINES_AT_ONCE): Promise<void> {
    return this.task.run(async () => {
      const { diff } = this;
      const [known, count] = [this.revealed.get(index) ?? [], Math.min(hidden, LINES_AT_ONCE)];
      const [next, last] = [diff?.hunks[index], diff?.hunks.at(-1)];
      if (!last) return;
      const start = next ? next.newStart - known.length - count : endOf(last).after + known.length;
      const { lines } = await call(this.host, "_belay/changes/lines", { ...this.#change(), start, count });
      if (diff !== this.diff) return;
      this.revealed.set(index, next ? [...lines, ...known] : [...known, ...lines]);
      this.ended ||= !next && lines.length < count;
    });
  }

  openInEditor(line?: number): Promise<void> {
    return this.task.run(async () => this.host.openFile?.(attachedPath(this.session.folder, this.path).path, line));
  }

  /** The file on show, or one of its hunks. */
  takeBack(hunk?: string): Promise<void> {
    const { path, over } = this;
    const target = {
      path,
      hunk,
      checkpointId: over.checkpointId,
      scope: over.checkpointId ? "turn" : "files",
    } as const;
    return this.#restore(target, hunk ? `a change in ${path}` : path);
  }

  async bringBack(): Promise<void> {
    if (this.taken) await this.#restore({ restoreId: this.taken.restoreId }, null);
  }

  #restore(target: Target, what: string | null): Promise<void> {
    return this.task.run(async () => {
      try {
        const restoreId = await applyIfPlain(this.host, this.session, target);
        this.taken = restoreId && what ? { what, restoreId } : null;
        if (!restoreId) this.previewing = target;
      } catch (error) {
        if (failureOf(error)?.code === "stalePlan") await this.refresh();
        throw error;
      }
      // Until then, the hunks on show have ids that no longer hold.
      await this.refresh();
    });
  }

  #change(): Review["over"] & { sessionId: string; path: string } {
    return { sessionId: this.session.id, path: this.path, ...this.over };
  }
}
