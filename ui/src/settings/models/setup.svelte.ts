// Connects to a model's server. A secret is tested before it is kept, and goes only to the server it was typed for.

import { call } from "../../protocol/client";
import type {
  Connection,
  ConnectionTest,
  Header,
  ProviderInfo,
  SavedConnection,
  Server,
} from "../../protocol/generated";
import { Task } from "../../state/task.svelte";
import { editable, forgetUnused, keyUsers, save, type Owner } from "./connections";

export class Setup {
  provider = $state.raw<ProviderInfo | undefined>();
  baseUrl = $state("");
  key = $state("");
  name = $state("");
  headers = $state<(Header & { value: string })[]>([]);
  certificateFile = $state("");
  /** The server, once it has answered with the fields as they are. */
  server = $state.raw<Server | null>(null);
  /** The model's id is typed, because not every server lists all that it serves. */
  naming = $state(false);
  model = $state("");
  contextWindow = $state<number | null>(null);
  /** Why the keychain did not take a secret. */
  keychainProblem = $state<string | null>(null);
  readonly task = new Task();

  /** `saved` is the connection to change, if it is not a new one. */
  constructor(
    private readonly app: Owner,
    readonly saved: SavedConnection | null,
    private readonly ondone: () => void,
  ) {
    const lacksModel = app.settings?.connections.find(({ models }) => models.length === 0);
    const known = saved ?? lacksModel;
    this.chooseProvider(known?.provider ?? app.settings?.providers[0]?.id ?? "");
    this.baseUrl = known?.baseUrl ?? this.baseUrl;
    this.headers = saved?.headers.map((header) => ({ ...header, value: header.value ?? "" })) ?? [];
    this.certificateFile = saved?.certificateFile ?? "";
    this.model = saved?.models[0]?.id ?? "";
  }

  chooseProvider(id: string): void {
    this.provider = this.app.settings?.providers.find((provider) => provider.id === id);
    this.baseUrl = this.provider?.baseUrl ?? "";
    this.key = this.certificateFile = this.model = "";
    this.headers = [];
    this.contextWindow = null;
    this.naming = false;
    this.edited();
  }

  /** What was learnt with the old fields no longer holds. */
  edited(): void {
    this.server = null;
    this.keychainProblem = null;
    this.task.problem = null;
  }

  chooseModel(id: string): void {
    this.model = id;
    this.contextWindow = this.server?.models.find((model) => model.id === id)?.contextWindow ?? null;
  }

  nameModel(): void {
    this.naming = true;
    this.chooseModel("");
  }

  /** Lists the server's models, and chooses the first that the connection lacks. */
  test(): Promise<void> {
    return this.task.run(async () => {
      const server = await call(this.app.host, "_belay/connection/test", this.#fields());
      const models = server.models.filter(({ id }) => !this.saved?.models.some((model) => model.id === id));
      this.server = { ...server, models };
      this.naming = models.length === 0;
      this.chooseModel(models[0]?.id ?? "");
    });
  }

  connect(): Promise<void> {
    return this.task.run(async () => {
      this.#checkName();
      this.keychainProblem = null;
      const fields = { ...this.#fields(), model: this.model.trim() };
      const server = await call(this.app.host, "_belay/connection/test", fields);
      for (const [account, secret] of this.#secrets(server)) {
        const outcome = await this.app.host.saveKey(account, secret);
        if (outcome.done) continue;
        this.server = server;
        this.keychainProblem = outcome.problem;
        return;
      }
      await this.#save(server);
    });
  }

  /** The way on when there is no keychain. */
  holdKey(): Promise<void> {
    return this.task.run(async () => {
      const server = this.server;
      if (!server) return;
      this.#checkName();
      for (const [account, secret] of this.#secrets(server)) await this.app.host.holdKey(account, secret);
      await this.#save(server);
    });
  }

  /** Nothing that was typed in the form applies to a server that was found. */
  useLocal(server: Server, model: string): Promise<void> {
    const contextWindow = server.models.find(({ id }) => id === model)?.contextWindow ?? null;
    return this.task.run(async () => {
      await save(this.app, { ...this.#connection(server, model), contextWindow });
      this.ondone();
    });
  }

  /** One with no name joins any that has its address, so it leaves out what is empty and wipes nothing. */
  #options(): Pick<ConnectionTest, "headers" | "certificateFile"> {
    const headers = this.headers
      .filter(({ name, value }) => name.trim() || value.trim())
      .map(({ name, value, secret }) => ({ name: name.trim(), value: value.trim() || null, secret }));
    const certificateFile = this.certificateFile.trim();
    if (this.saved ?? this.name.trim()) return { headers, certificateFile };
    return { headers: headers.length > 0 ? headers : undefined, certificateFile: certificateFile || undefined };
  }

  #fields(): ConnectionTest {
    const key = this.key.trim() || undefined;
    return { provider: this.provider?.id ?? "", baseUrl: this.baseUrl.trim(), key, ...this.#options() };
  }

  #secrets(server: Server): [account: string, secret: string][] {
    const { key, headers = [] } = this.#fields();
    const secrets: [string, string][] = key ? [[server.keyAccount, key]] : [];
    for (const { name, value, secret } of headers) {
      const account = server.headerAccounts[name];
      if (secret && account && value) secrets.push([account, value]);
    }
    return secrets;
  }

  /** Saving under a name that is taken would replace that connection. */
  #checkName(): void {
    const taken = editable(this.app.settings).find(({ name }) => name.toLowerCase() === this.name.trim().toLowerCase());
    if (taken) throw new Error(`There is already a connection named “${taken.name}”. Choose another name.`);
  }

  /** Only the first model becomes the default: adding a connection must not change where prompts go. */
  #connection({ provider, baseUrl, models }: Server, model: string): Connection {
    const { settings } = this.app;
    return {
      provider,
      baseUrl,
      model,
      contextWindow: null,
      price: models.find(({ id }) => id === model)?.price ?? undefined,
      usesKey: keyUsers(settings, baseUrl).length > 0,
      keepDefault: !!settings?.connection,
    };
  }

  async #save(server: Server): Promise<void> {
    const connection = this.#connection(server, this.model.trim());
    const isNew = !this.saved?.models.some(({ id }) => id === connection.model);
    const { headers, certificateFile } = this.#options();
    await save(this.app, {
      ...connection,
      name: this.saved?.name ?? (this.name.trim() || undefined),
      usesKey: connection.usesKey || !!this.key.trim(),
      headers: headers?.map((header) => ({ ...header, value: header.secret ? null : header.value })),
      certificateFile,
      contextWindow: this.contextWindow,
      price: isNew ? connection.price : undefined,
    });
    this.key = "";
    if (this.saved) await forgetUnused(this.app, this.saved);
    this.ondone();
  }
}
