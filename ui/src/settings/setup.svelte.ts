// Connects to a model's server. A key is tested before it is kept, and goes only to the server it was typed for.

import type { Host } from "../host/host";
import { call } from "../protocol/client";
import type { ConnectionTest, ProviderInfo, Server, Settings } from "../protocol/generated";
import { Task } from "../state/task.svelte";

export class Setup {
  provider = $state.raw<ProviderInfo | undefined>();
  baseUrl = $state("");
  key = $state("");
  /** The server, once it has answered with the fields as they are. */
  server = $state.raw<Server | null>(null);
  model = $state("");
  contextWindow = $state<number | null>(null);
  /** Why the keychain did not take the key. */
  keychainProblem = $state<string | null>(null);
  readonly task = new Task();

  constructor(
    private readonly host: Host,
    private readonly settings: Settings,
    private readonly onsaved: (settings: Settings) => void,
  ) {
    this.chooseProvider(settings.connection?.provider ?? settings.providers[0]?.id ?? "");
  }

  chooseProvider(id: string): void {
    const saved = this.settings.connection;
    this.provider = this.settings.providers.find((provider) => provider.id === id);
    this.baseUrl = saved?.provider === id ? saved.baseUrl : (this.provider?.baseUrl ?? "");
    this.key = "";
    this.edited();
  }

  /** What was learnt with the old fields no longer holds. */
  edited(): void {
    this.server = null;
    this.keychainProblem = null;
    this.task.problem = null;
  }

  chooseModel(id: string): void {
    const saved = this.settings.connection;
    const listed = this.server?.models.find((model) => model.id === id)?.contextWindow ?? null;
    this.model = id;
    this.contextWindow =
      saved?.model === id && saved.baseUrl === this.server?.baseUrl ? (saved.contextWindow ?? listed) : listed;
  }

  test(): Promise<void> {
    return this.task.run(async () => {
      this.server = await call(this.host, "_belay/connection/test", this.#fields());
      const ids = this.server.models.map((model) => model.id);
      this.chooseModel(ids.find((id) => id === this.settings.connection?.model) ?? ids[0] ?? "");
    });
  }

  connect(): Promise<void> {
    return this.task.run(async () => {
      const fields = { ...this.#fields(), model: this.model.trim() };
      const server = await call(this.host, "_belay/connection/test", fields);
      const outcome = fields.key ? await this.host.saveKey(server.keyAccount, fields.key) : null;
      if (outcome && !outcome.done) this.keychainProblem = outcome.problem;
      else await this.#save(server, fields.model, this.contextWindow, !!fields.key);
    });
  }

  /** The way on when there is no keychain. */
  holdKey(): Promise<void> {
    return this.task.run(async () => {
      if (!this.server) return;
      await this.host.holdKey(this.server.keyAccount, this.key.trim());
      await this.#save(this.server, this.model.trim(), this.contextWindow, true);
    });
  }

  useLocal(server: Server, model: string): Promise<void> {
    const contextWindow = server.models.find(({ id }) => id === model)?.contextWindow ?? null;
    return this.task.run(() => this.#save(server, model, contextWindow, false));
  }

  #fields(): ConnectionTest {
    return { provider: this.provider?.id ?? "", baseUrl: this.baseUrl.trim(), key: this.key.trim() || undefined };
  }

  async #save(server: Server, model: string, contextWindow: number | null, newKey: boolean): Promise<void> {
    const usesKey = newKey || keyAccount(this.settings) === server.keyAccount;
    const { provider, baseUrl } = server;
    const saved = await call(this.host, "_belay/connection/save", { provider, baseUrl, model, contextWindow, usesKey });
    this.key = "";
    this.onsaved(saved);
  }
}

/** The name of the key that the saved connection uses, if it uses one. */
export function keyAccount({ connection }: Settings): string | null {
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it is only parsed
  return connection?.usesKey ? new URL(connection.baseUrl).origin : null;
}
