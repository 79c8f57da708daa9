// For tests: a host whose answers are scripted, and which records what it was asked.

import type { Host, HostMessage, KeyOutcome } from "../host/host";
import type { Event } from "../protocol/generated";

export class ScriptedHost implements Host {
  readonly asked: [what: string, params: unknown][] = [];
  keychain: KeyOutcome = { done: true };
  #receive: (batch: HostMessage[]) => void = () => undefined;

  constructor(readonly script: Record<string, (params: unknown) => unknown>) {}

  send(...batch: HostMessage[]): void {
    this.#receive(batch);
  }

  emit(sessionId: string, event: Event): void {
    this.send({ kind: "notification", method: "_belay/session/event", params: { sessionId, event } });
  }

  paramsOf(what: string): unknown[] {
    return this.asked.filter(([name]) => name === what).map(([, params]) => params);
  }

  attach(receive: (batch: HostMessage[]) => void): Promise<void> {
    this.#receive = receive;
    this.send({ kind: "harness", state: "running", cause: null });
    return Promise.resolve();
  }

  async request(method: string, params: unknown): Promise<unknown> {
    this.notify(method, params);
    return await this.script[method]?.(params);
  }

  notify(method: string, params: unknown): void {
    this.asked.push([method, params]);
  }

  answer = (id: string, result: unknown): void => this.notify("answer", [id, result]);
  offers = (): boolean => true;
  saveText = (...file: string[]): Promise<boolean> => this.request("saveText", file).then(() => true);
  pickFolder = (): Promise<null> => Promise.resolve(null);
  saveKey = (...entry: string[]): Promise<KeyOutcome> => this.request("saveKey", entry).then(() => this.keychain);
  holdKey = (...entry: string[]): Promise<void> => this.request("holdKey", entry).then(() => undefined);
  forgetKey = (account: string): Promise<KeyOutcome> => this.request("forgetKey", account).then(() => this.keychain);
  openLink = (url: string): void => this.notify("openLink", url);
  openFile = (path: string): Promise<void> => this.request("openFile", path).then(() => undefined);
  openLogs = (): void => this.notify("openLogs", null);
  restartHarness = (): void => this.notify("restartHarness", null);
  ready = (): void => this.notify("ready", null);
}
