// A restore or a merge, from its preview to its end. Only a plan that the user has seen is ever applied.

import { SvelteMap } from "svelte/reactivity";
import type { Host } from "../host/host";
import { call, failureOf, messageOf } from "../protocol/client";
import type { Choice, FileDiff, MergeRequest, PlannedFile, RestorePlan, RestoreRequest } from "../protocol/generated";
import { movesConversation, type Subject } from "./plan";

export class Preview {
  target = $state.raw<Subject>({});
  plan = $state.raw<RestorePlan | null>(null);
  problem = $state<string | null>(null);
  /** The last plan was refused because files had changed, and this one replaces it. */
  stale = $state(false);
  applying = $state(false);

  /** Where the user departs from the suggestions. */
  readonly #choices = new SvelteMap<string, Choice>();
  #latest = 0;

  readonly taken = $derived(this.plan?.files.filter((file) => this.choice(file) !== "keep").length ?? 0);
  readonly canApply = $derived(
    !!this.plan && !this.applying && (this.taken + this.plan.tasks.length > 0 || movesConversation(this.plan)),
  );

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
  ) {}

  async load(target: Subject): Promise<void> {
    const mine = ++this.#latest;
    this.target = target;
    this.plan = null;
    this.problem = null;
    this.stale = false;
    // Consent to overwrite was given to the old plan. Asking to keep a file is safe in any.
    for (const [path, choice] of this.#choices) if (choice !== "keep") this.#choices.delete(path);
    try {
      const method = target.merge ? "_belay/worktree/preview" : "_belay/restore/preview";
      const plan = await call(this.host, method, this.#request());
      if (mine === this.#latest) this.plan = plan;
    } catch (error) {
      if (mine === this.#latest) this.problem = messageOf(error);
    }
  }

  choice(file: PlannedFile): Choice {
    return this.#choices.get(file.path) ?? file.suggested;
  }

  choose(files: PlannedFile[], choice: Choice): void {
    for (const file of files) this.#choices.set(file.path, choice);
  }

  diff(planId: string, path: string, choice: Choice): Promise<FileDiff> {
    const method = this.target.merge ? "_belay/worktree/diff" : "_belay/restore/diff";
    return call(this.host, method, { sessionId: this.sessionId, planId, path, choice });
  }

  /** Resolves to what was done, or to null if nothing was. */
  async apply(): Promise<RestorePlan | null> {
    if (!this.plan || this.applying) return null;
    const { planId, files } = this.plan;
    const chosen = files.filter((file) => this.choice(file) !== file.suggested);
    const choices = Object.fromEntries(chosen.map((file) => [file.path, this.choice(file)]));
    const restore = this.target.restoreId ? "_belay/restore/redo" : "_belay/restore/apply";
    const method = this.target.merge ? "_belay/worktree/apply" : restore;
    this.applying = true;
    this.problem = null;
    try {
      return await call(this.host, method, { ...this.#request(), planId, choices });
    } catch (error) {
      if (failureOf(error)?.code === "stalePlan") {
        await this.load(this.target);
        this.stale = true;
      } else {
        this.problem = messageOf(error);
      }
      return null;
    } finally {
      this.applying = false;
    }
  }

  #request(): RestoreRequest | MergeRequest {
    const { merge, ...target } = this.target;
    return { sessionId: this.sessionId, ...(merge ? { undo: merge === "out" } : target) };
  }
}
