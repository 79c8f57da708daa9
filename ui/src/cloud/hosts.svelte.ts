// The other computers that sessions can run on, and what each last said of its sessions.

import { SvelteMap } from "svelte/reactivity";
import type { Host } from "../host/host";
import { call, failureOf, messageOf } from "../protocol/client";
import type { RemoteHost, SessionSummary } from "../protocol/generated";

interface Listing {
  sessions: SessionSummary[];
  problem: string | null;
  /** Asking again will not help until the token is given anew. */
  needsToken: boolean;
}

export class Hosts {
  all = $state.raw<RemoteHost[]>([]);
  /** The harness itself is a host. */
  serving = $state(false);
  problem = $state<string | null>(null);
  readonly listings = new SvelteMap<string, Listing>();

  /** The hosts that are being asked, and whether to ask each once more. */
  readonly #asking = new SvelteMap<string, boolean>();

  readonly sessions = $derived(this.all.flatMap(({ name }) => this.listings.get(name)?.sessions ?? []));

  constructor(private readonly host: Host) {}

  /** Never rejects, and does not wait for the hosts themselves. */
  async refresh(): Promise<void> {
    if (!this.host.offers("_belay/hosts/list")) return;
    try {
      ({ hosts: this.all, serving: this.serving } = await call(this.host, "_belay/hosts/list", {}));
      this.problem = null;
    } catch (error) {
      this.problem = messageOf(error);
    }
    for (const { name } of this.all) if (!this.listings.get(name)?.needsToken) void this.look(name);
  }

  async look(name: string): Promise<void> {
    const underWay = this.#asking.has(name);
    this.#asking.set(name, underWay);
    if (underWay) return;
    try {
      const { sessions } = await call(this.host, "_belay/hosts/sessions", { name });
      this.listings.set(name, { sessions, problem: null, needsToken: false });
    } catch (error) {
      const sessions = this.listings.get(name)?.sessions ?? [];
      this.listings.set(name, {
        sessions,
        problem: messageOf(error),
        needsToken: failureOf(error)?.code === "hostToken",
      });
    }
    const again = this.#asking.get(name) && !this.listings.get(name)?.problem;
    this.#asking.delete(name);
    if (again) await this.look(name);
  }

  /** The token goes first: if the keychain is locked, the host is still there to try again with. */
  async remove({ name, account }: RemoteHost): Promise<void> {
    const forgotten = await this.host.forgetKey(account);
    if (!forgotten.done && !this.listings.get(name)?.needsToken) throw new Error(forgotten.problem);
    await call(this.host, "_belay/hosts/remove", { name });
    this.listings.delete(name);
    await this.refresh();
  }
}

/** The name of the host that a session is on, unless it is on this one. */
export function hostOf(sessionId: string): string | undefined {
  return sessionId.split("@")[1];
}
