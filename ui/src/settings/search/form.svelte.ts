// Chooses the search service. A key goes to the keychain, and leaves with its service.

import type { Host } from "../../host/host";
import { call } from "../../protocol/client";
import type { SearchOffer, SearchSettings } from "../../protocol/generated";
import { Task } from "../../state/task.svelte";

export class SearchForm {
  saved = $state.raw<SearchSettings | null>(null);
  /** Empty for none. */
  service = $state("");
  url = $state("");
  key = $state("");
  /** Why the keychain did not take the key. */
  keychainProblem = $state<string | null>(null);
  readonly task = new Task();

  constructor(private readonly host: Host) {}

  get offer(): SearchOffer | undefined {
    return this.#offer(this.service);
  }

  get isSavedService(): boolean {
    return this.service === (this.saved?.chosen.service ?? "");
  }

  get changed(): boolean {
    const same = this.isSavedService && this.url === (this.saved?.chosen.url ?? "");
    return !same || this.key.trim() !== "" || !!this.saved?.problem;
  }

  load(): Promise<void> {
    return this.task.run(async () => {
      this.#show(await call(this.host, "_belay/search/get", {}));
    });
  }

  /** What was typed for one service must not go to another. */
  choose(service: string): void {
    this.service = service;
    this.url = this.isSavedService ? (this.saved?.chosen.url ?? "") : "";
    this.key = "";
    this.keychainProblem = this.task.problem = null;
  }

  /** `hold` is the way on when there is no keychain. */
  save(hold = false): Promise<void> {
    return this.task.run(async () => {
      const [account, key] = [this.offer?.keyAccount, this.key.trim()];
      const former = this.#offer(this.saved?.chosen.service)?.keyAccount;
      if (account && key && hold) await this.host.holdKey(account, key);
      else if (account && key) {
        const outcome = await this.host.saveKey(account, key);
        this.keychainProblem = outcome.done ? null : outcome.problem;
        if (!outcome.done) return;
      }
      const choice = { service: this.service || null, url: account ? null : this.url.trim() || null };
      this.#show(await call(this.host, "_belay/search/save", choice));
      if (!former || former === account) return;
      const outcome = await this.host.forgetKey(former);
      if (!outcome.done) throw new Error(`It is saved, but the former key may still be kept. ${outcome.problem}`);
    });
  }

  #offer(service: string | null | undefined): SearchOffer | undefined {
    return this.saved?.services.find(({ id }) => id === service);
  }

  #show(saved: SearchSettings): void {
    this.saved = saved;
    this.choose(saved.chosen.service ?? "");
  }
}
