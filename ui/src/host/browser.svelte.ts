// A browser as a host: ACP over a WebSocket to the harness that served the page. It connects again when that is lost.

import { isShutOut, protocols, signIn, signOut } from "../browser/admission";
import { Connection } from "../browser/connection";
import { call, messageOf } from "../protocol/client";
import type { KeyChange, Methods } from "../protocol/generated";
import { Advertised } from "./advertised";
import { type Host, type HostMessage, type KeyOutcome, RpcError } from "./host";

const FIRST_RETRY = 250;
const SLOWEST_RETRY = 5000;
/** For a sign of life after the device has woken, when the connection has most likely died. */
const WAKING = 3000;

export class BrowserHost implements Host {
  offline = $state(false);
  /** The folder that the user is being asked for. */
  picking = $state.raw<{ title: string; settle: (folder: string | null) => void } | null>(null);

  readonly #advertised = new Advertised();
  #receive: (batch: HostMessage[]) => void = () => undefined;
  /** Set from the answer to `initialize` until the loss. */
  #live: Connection | null = null;
  #retry: ReturnType<typeof setTimeout> | null = null;
  #failures = 0;

  attach(receive: (batch: HostMessage[]) => void): Promise<void> {
    this.#receive = receive;
    this.#connect();
    return Promise.resolve();
  }

  /** The network or the page has come back. */
  wake(): void {
    this.#live?.probe(WAKING);
    if (this.#retry !== null) this.#connect();
  }

  /** Nothing waits for a connection: what the user sent minutes ago may no longer be what they want. */
  request(method: string, params: unknown): Promise<unknown> {
    return this.#live?.request(method, params) ?? Promise.reject(new RpcError("Belay cannot be reached.", null));
  }

  notify(method: string, params: unknown): void {
    this.#live?.notify(method, params);
  }

  offers(method: keyof Methods): boolean {
    return this.#advertised.has(method);
  }

  answer(approvalId: string, result: unknown): void {
    this.#live?.answer(approvalId, result);
  }

  async pickFolder(title: string): Promise<string | null> {
    const folder = await new Promise<string | null>((settle) => (this.picking = { title, settle }));
    this.picking = null;
    return folder;
  }

  saveText(name: string, text: string): Promise<boolean> {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    // Safari reads it only after it has asked the user.
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return Promise.resolve(true);
  }

  saveKey(account: string, key: string): Promise<KeyOutcome> {
    return this.#changeKey({ account, key, hold: false });
  }

  async holdKey(account: string, key: string): Promise<void> {
    await call(this, "_belay/key/change", { account, key, hold: true });
  }

  forgetKey(account: string): Promise<KeyOutcome> {
    return this.#changeKey({ account, key: null, hold: false });
  }

  openLink(url: string): void {
    if (/^(https?|mailto):/i.test(url)) open(url, "_blank", "noopener,noreferrer");
  }

  signOut = signOut;

  restartHarness(): void {
    this.wake();
  }

  ready(): void {
    performance.mark("usable");
  }

  #changeKey(change: KeyChange): Promise<KeyOutcome> {
    return call(this, "_belay/key/change", change).then(
      () => ({ done: true }),
      (error: unknown) => ({ done: false, problem: messageOf(error) }),
    );
  }

  #connect(): void {
    if (this.#retry !== null) clearTimeout(this.#retry);
    this.#retry = null;
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/acp`, protocols());
    const connection: Connection = new Connection(socket, {
      opened: () => void this.#initialize(connection).catch(() => socket.close()),
      received: (message) => this.#receive([message]),
      lost: () => this.#lost(),
    });
  }

  async #initialize(connection: Connection): Promise<void> {
    const clientCapabilities = { _meta: { belay: { events: true, keys: false } } };
    this.#advertised.read(await connection.request("initialize", { protocolVersion: 1, clientCapabilities }));
    this.#live = connection;
    this.#failures = 0;
    this.offline = false;
    this.#receive([{ kind: "harness", state: "running", cause: null }]);
  }

  #lost(): void {
    this.#live = null;
    this.offline = true;
    // To the page this is a harness that restarts: it loads its sessions again, and their replay replaces its rows.
    this.#receive([{ kind: "harness", state: "restarting", cause: null }]);
    this.#retry = setTimeout(() => this.#connect(), Math.min(FIRST_RETRY * 2 ** this.#failures++, SLOWEST_RETRY));
    void isShutOut().then((out) => out && signIn());
  }
}
