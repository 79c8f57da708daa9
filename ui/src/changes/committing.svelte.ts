// A commit being put together: its files, and a message that the model drafts and the user has the last word on.

import { SvelteSet } from "svelte/reactivity";
import type { Host } from "../host/host";
import { call, failureOf, messageOf } from "../protocol/client";
import type { Uncommitted } from "../protocol/generated";
import type { Session } from "../state/session.svelte";
import { Task } from "../state/task.svelte";

export class Committing {
  /** The reviewed files come first. */
  status = $state.raw<Uncommitted | null>(null);
  readonly chosen = new SvelteSet<string>();
  message = $state("");
  readonly listing = new Task();
  readonly drafting = new Task();
  readonly making = new Task();

  #reviewed: string[] = [];
  /** The last draft, to tell whether the user has made the message their own. */
  #drafted = "";

  constructor(
    private readonly host: Host,
    readonly session: Session,
  ) {}

  /** Chooses the reviewed files that git has yet to be given, private ones aside. */
  async open(reviewed = this.#reviewed): Promise<void> {
    this.#reviewed = reviewed;
    this.status = this.making.problem = null;
    await this.listing.run(async () => {
      const status = await call(this.host, "_belay/commit/status", { sessionId: this.session.id });
      const own = new SvelteSet(reviewed);
      this.chosen.clear();
      for (const file of status.files) if (own.has(file.path) && !file.private) this.chosen.add(file.path);
      this.status = {
        ...status,
        files: status.files.toSorted((a, b) => Number(own.has(b.path)) - Number(own.has(a.path))),
      };
    });
    if (this.chosen.size > 0 && this.message === this.#drafted) await this.draft();
  }

  choose(paths: string[], chosen: boolean): void {
    for (const path of paths) {
      if (chosen) this.chosen.add(path);
      else this.chosen.delete(path);
    }
  }

  /** What the user types meanwhile wins. */
  draft(): Promise<void> {
    return this.drafting.run(async () => {
      const before = this.message;
      const { message } = await call(this.host, "_belay/commit/draft", this.#files());
      if (this.message === before) this.message = this.#drafted = message;
    });
  }

  /** True if the commit was made. */
  async make(): Promise<boolean> {
    let made = false;
    await this.making.run(async () => {
      await call(this.host, "_belay/commit/make", { ...this.#files(), message: this.message }).catch(
        (error: unknown) => {
          throw new Error(failureOf(error)?.whole ?? messageOf(error));
        },
      );
      made = true;
    });
    return made;
  }

  #files(): { sessionId: string; paths: string[] } {
    return { sessionId: this.session.id, paths: [...this.chosen] };
  }
}
