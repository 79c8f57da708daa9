// One action that the user waits for, with its waiting and failed states.

import { messageOf } from "../protocol/client";

export class Task {
  busy = $state(false);
  problem = $state<string | null>(null);

  /** Does nothing while an earlier run is unfinished. Never rejects. */
  async run(work: () => Promise<void>): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    this.problem = null;
    try {
      await work();
    } catch (error) {
      this.problem = messageOf(error);
    } finally {
      this.busy = false;
    }
  }
}
