// What a session's project has set up, and how its MCP servers are doing. Only the session on show asks.

import type { Host } from "../host/host";
import { call, messageOf } from "../protocol/client";
import type { McpServerList, McpStatus, SetupReport, Status, Trust } from "../protocol/generated";

export class Setup {
  report = $state.raw<SetupReport | null>(null);
  servers = $state.raw<McpStatus[]>([]);
  /** Why the report could not be read. */
  problem = $state<string | null>(null);
  /** What the user has yet to trust or decline. */
  undecided = $state.raw<Trust | null>(null);
  /** Why a server has just failed, until the user has read it. */
  failure = $state<string | null>(null);
  stale = $state(true);
  serversStale = $state(true);
  #reading = $state(false);
  #listing = $state(false);

  constructor(
    private readonly host: Host,
    private readonly sessionId: string,
  ) {}

  /** A turn asks about trust itself, and may change any file. */
  statusMoved(status: Status): void {
    this.undecided = null;
    if (status === "idle" || status === "failed" || this.report?.trust.state === "undecided") this.stale = true;
  }

  async refresh(): Promise<void> {
    if (!this.stale || this.#reading || !this.host.offers("_belay/setup/get")) return;
    this.stale = false;
    this.#reading = true;
    try {
      this.adopt(await call(this.host, "_belay/setup/get", { sessionId: this.sessionId }));
    } catch (error) {
      this.problem = messageOf(error);
    }
    this.#reading = false;
  }

  async refreshServers(): Promise<void> {
    if (!this.serversStale || this.#listing) return;
    this.serversStale = false;
    this.#listing = true;
    try {
      this.servers = (await call(this.host, "_belay/mcp/list", { sessionId: this.sessionId })).servers;
    } catch (error) {
      this.problem = messageOf(error);
    }
    this.#listing = false;
  }

  /** If the items have changed since they were shown, this fails, and the new ones are asked about. */
  async answerTrust({ digest }: Trust, trusted: boolean): Promise<void> {
    // A second "no" would take back what was trusted earlier.
    this.undecided = null;
    try {
      this.adopt(await call(this.host, "_belay/setup/trust", { sessionId: this.sessionId, digest, trusted }));
    } catch (error) {
      this.stale = true;
      throw error;
    }
  }

  adopt(report: SetupReport): void {
    this.report = report;
    this.problem = null;
    this.undecided = report.trust.state === "undecided" && !this.stale ? report.trust : null;
    this.serversStale = true;
  }

  /** After a change to a server, which may have rewritten its file. */
  adoptServers({ servers }: McpServerList): void {
    this.servers = servers;
    this.failure = null;
    this.stale = true;
  }
}
