// The extension methods that a harness named when it started. It may be older or newer than this page.

import type { InitializeResponse } from "@agentclientprotocol/sdk";
import { SvelteSet } from "svelte/reactivity";

export class Advertised {
  readonly #methods = new SvelteSet<string>();

  /** Takes the answer to `initialize`. */
  read(answer: unknown): void {
    const belay = (answer as InitializeResponse).agentCapabilities?._meta?.belay as { methods?: string[] } | undefined;
    this.#methods.clear();
    for (const method of belay?.methods ?? []) this.#methods.add(method);
  }

  has(method: string): boolean {
    return this.#methods.has(method);
  }
}
