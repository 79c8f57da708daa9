// What a session has done outside its conversation: changed files and background commands.

import type { Host } from "../host/host";
import { call, messageOf } from "../protocol/client";
import type { Changes, Job, TurnChanges } from "../protocol/generated";

/** The files and turns to ask for after each change. The harness counts the lines of no more files than this. */
const MOST = 200;

export class Effects {
  changes = $state.raw<Changes | null>(null);
  problem = $state<string | null>(null);
  /** `changes` is out of date. Only the session on show asks again. */
  stale = $state(false);
  jobs = $state.raw<Job[]>([]);
  jobsStale = $state(false);
  #asking = $state(false);
  #most: number | undefined = MOST;
  readonly #turns = $derived(Object.fromEntries(this.changes?.turns.map((turn) => [turn.checkpointId, turn]) ?? []));

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
  ) {}

  /** An early turn of a long session is known a moment after it is first wanted. */
  turn(checkpointId: string): TurnChanges | undefined {
    if (this.#most && Number(checkpointId) < Number(this.changes?.turnsFrom ?? 0)) {
      this.#most = undefined;
      // State may not change while it is being drawn.
      queueMicrotask(() => (this.stale = true));
    }
    return this.#turns[checkpointId];
  }

  /** Asks once at a time, however often the files move. */
  async refreshChanges(): Promise<void> {
    if (!this.stale || this.#asking || !this.host.offers("_belay/changes/list")) return;
    this.stale = false;
    this.#asking = true;
    try {
      this.changes = await call(this.host, "_belay/changes/list", { sessionId: this.sessionId, most: this.#most });
      this.problem = null;
    } catch (error) {
      this.problem = messageOf(error);
    }
    this.#asking = false;
  }

  async refreshJobs(): Promise<void> {
    this.jobsStale = false;
    // A harness that cannot answer has ended, and its commands with it.
    const list = await call(this.host, "_belay/jobs/list", { sessionId: this.sessionId }).catch(() => null);
    this.jobs = list?.jobs ?? [];
  }

  async jobOutput(jobId: number): Promise<string> {
    return (await call(this.host, "_belay/jobs/output", { sessionId: this.sessionId, jobId })).text;
  }

  async stopJob(jobId: number): Promise<void> {
    this.jobs = (await call(this.host, "_belay/jobs/stop", { sessionId: this.sessionId, jobId })).jobs;
  }
}
