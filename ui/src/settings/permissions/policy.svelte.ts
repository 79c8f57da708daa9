// One session's permissions, as the harness last reported them.

import type { Host } from "../../host/host";
import { call } from "../../protocol/client";
import type { NewRules, Permissions, Rule, RuleScope } from "../../protocol/generated";

/** Each change rejects with its cause, for the control that asked for it to show. */
export class Policy {
  now = $state.raw<Permissions | null>(null);
  #asked = 0;
  #shown = 0;

  constructor(
    private readonly host: Host,
    readonly sessionId: string,
  ) {}

  load(): Promise<void> {
    return this.#take(call(this.host, "_belay/permissions/get", { sessionId: this.sessionId }));
  }

  add(rules: Omit<NewRules, "sessionId">): Promise<void> {
    return this.#take(call(this.host, "_belay/permissions/add", { sessionId: this.sessionId, ...rules }));
  }

  revoke(rule: Rule): Promise<void> {
    return this.#take(call(this.host, "_belay/permissions/revoke", { sessionId: this.sessionId, ruleId: rule.id }));
  }

  choosePreset(preset: string, scope: RuleScope, on: boolean): Promise<void> {
    return this.#take(call(this.host, "_belay/permissions/preset", { sessionId: this.sessionId, preset, scope, on }));
  }

  /** A slow answer never replaces a later one. */
  async #take(answer: Promise<Permissions>): Promise<void> {
    const turn = ++this.#asked;
    const permissions = await answer;
    if (turn < this.#shown) return;
    this.#shown = turn;
    this.now = permissions;
  }
}
