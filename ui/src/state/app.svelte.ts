// The window's state: which sessions exist, which one is on show, and how the harness is doing.

import type { PermissionOption, RequestPermissionResponse } from "@agentclientprotocol/sdk";
import { SvelteMap } from "svelte/reactivity";
import { hostOf, Hosts } from "../cloud/hosts.svelte";
import type { Dragged, Host, HostMessage } from "../host/host";
import { call, messageOf, readApproval, readLibraryChange, readNews, type Approval } from "../protocol/client";
import type { AnswerMeta, NewSession, SessionSummary, Settings } from "../protocol/generated";
import { Library } from "../sidebar/library.svelte";
import { attachedPath } from "./attachments";
import type { OpenDialog } from "./dialogs";
import { Layout } from "./layout.svelte";
import { recall, remember } from "./saved";
import { Session } from "./session.svelte";

type HarnessState = Extract<HostMessage, { kind: "harness" }>;

export class App {
  /** There is something to show: the first sessions, or the reason why not. */
  started = $state(false);
  harness = $state.raw<HarnessState | null>(null);
  /** How the last harness ended, until the user has read it. */
  crash = $state<string | null>(null);
  settings = $state.raw<Settings | null>(null);
  readonly library: Library;
  readonly hosts: Hosts;
  /** Only those that were opened here, or have been heard from. */
  readonly sessions = new SvelteMap<string, Session>();
  current = $state.raw<Session | null>(null);
  approvals = $state.raw<Approval[]>([]);
  dialog = $state.raw<OpenDialog | null>(null);
  /** A failure that belongs to no session. */
  problem = $state<string | null>(null);
  /** Why the settings or the sessions could not be read. */
  syncProblem = $state<string | null>(null);
  dragging = $state<Dragged | null>(null);
  readonly layout = new Layout();
  panelTab = $state<"session" | "specs" | "setup">("session");
  theme = $state(recall("theme") || "system");

  /** The session to show as soon as it is listed. */
  #wanted = recall("lastSession");
  /** Folders that wait for a running harness. */
  #toOpen: string[] = [];
  #synced = false;

  constructor(readonly host: Host) {
    this.library = new Library(host);
    this.hosts = new Hosts(host);
  }

  async start(): Promise<void> {
    try {
      await this.host.attach((batch) => batch.forEach((message) => this.#receive(message)));
    } catch (error) {
      this.syncProblem = messageOf(error);
      this.started = true;
    }
  }

  /** Reads what a newly started harness knows. */
  async sync(): Promise<void> {
    this.syncProblem = null;
    try {
      const [settings, { rest }] = await Promise.all([call(this.host, "_belay/settings/get", {}), this.library.read()]);
      this.settings = settings;
      this.#synced = true;
      await this.#openWaiting();
      if (this.#wanted && !this.library.get(this.#wanted)) await rest;
      const shown = this.current?.id ?? (hostOf(this.#wanted) ? this.#wanted : this.library.get(this.#wanted)?.id);
      if (shown) this.open(shown);
      this.started = true;
      await rest;
    } catch (error) {
      this.syncProblem = messageOf(error);
    }
    this.started = true;
  }

  show(session: Session | null): void {
    this.current = session;
    this.#wanted = session?.id ?? "";
    remember("lastSession", this.#wanted);
    if (this.harness?.state === "running") void session?.load();
  }

  open(id: string): Session {
    const session = this.session(id);
    this.show(session);
    return session;
  }

  /** What this harness or another host lists of the session. */
  listed(id: string | undefined): SessionSummary | undefined {
    return this.library.get(id) ?? this.hosts.sessions.find((session) => session.id === id);
  }

  /** The session's state in this window, made if there is none. */
  session(id: string): Session {
    const known = this.sessions.get(id);
    if (known) return known;
    const [session, listed] = [new Session(this.host, id), this.listed(id)];
    session.folder = listed?.worktree?.folder ?? listed?.project ?? "";
    session.title = listed?.title ?? null;
    this.sessions.set(id, session);
    return session;
  }

  /** Opens a session that the harness has made, with its prompt in the composer. */
  adopt(made: NewSession): void {
    const session = this.session(made.sessionId);
    session.folder = made.cwd;
    session.draft.offer(made.prompt);
    this.show(session);
  }

  /** Shows a session with no prompt yet in that folder, making one if there is none. */
  async openFolder(cwd: string): Promise<void> {
    await this.attempt(async () => {
      const unused = this.library.sessions.find(
        ({ project, title, worktree, tour, archived }) => project === cwd && !title && !worktree && !tour && !archived,
      );
      if (unused && !unused.folderMissing && unused.status === "idle") {
        this.open(unused.id);
        return;
      }
      const answer = await call(this.host, "session/new", {
        cwd,
        mcpServers: [],
        _meta: { belay: { keep: true, paged: true } },
      });
      const session = this.session(answer.sessionId);
      session.folder = cwd;
      session.opened(answer);
      this.show(session);
    });
  }

  async pickFolder(): Promise<void> {
    await this.attempt(async () => {
      const folder = await this.host.pickFolder("Open a project folder");
      if (folder !== null) await this.openFolder(folder);
    });
  }

  async newSession(): Promise<void> {
    const listed = this.library.get(this.current?.id);
    const host = hostOf(this.current?.id ?? "");
    if (host || listed?.cloud) this.dialog = { kind: "cloudSession", host: host ?? "" };
    else await (listed && !listed.tour ? this.openFolder(listed.project) : this.pickFolder());
  }

  async startTour(): Promise<void> {
    await this.attempt(async () => this.adopt(await call(this.host, "_belay/tour/start", {})));
  }

  async delete(id: string, discardWork: boolean): Promise<void> {
    const session = this.session(id);
    await call(this.host, "session/delete", { sessionId: id, _meta: { belay: { discardWork } } });
    session.draft.discard();
    this.library.follow({ sessions: [], removed: [id] });
    this.forget(id);
  }

  answer(approval: Approval, option: PermissionOption | undefined, details: AnswerMeta): void {
    const result: RequestPermissionResponse = {
      outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" },
      _meta: { belay: details },
    };
    this.host.answer(approval.id, result);
    this.#withdraw(approval.id);
  }

  setTheme(theme: string): void {
    this.theme = theme;
    remember("theme", theme);
  }

  #receive(message: HostMessage): void {
    switch (message.kind) {
      case "notification": {
        const change = readLibraryChange(message.method, message.params);
        if (change) this.library.follow(change);
        const read = readNews(message.method, message.params);
        if (!read) break;
        if (!("sessionUpdate" in read.news) && read.news.kind === "status") this.library.stirred();
        if (!("sessionUpdate" in read.news) && read.news.kind === "closed") this.forget(read.sessionId);
        else this.session(read.sessionId).receive(read.news);
        break;
      }
      case "approval":
        this.#withdraw(message.id);
        this.approvals = [...this.approvals, readApproval(message.id, message.params)];
        break;
      case "approvalGone":
        this.#withdraw(message.id);
        break;
      case "harness":
        this.#harnessMoved(message);
        break;
      case "open":
        this.#open(message.paths);
        break;
      case "dropped": {
        const session = this.current;
        if (session) session.draft.attach(message.files.map((path) => attachedPath(session.folder, path)));
        else this.#open(message.files);
        break;
      }
      case "dragging":
        this.dragging = message.what;
        break;
      case "show": {
        this.#wanted = message.sessionId;
        const session = this.listed(message.sessionId)
          ? this.session(message.sessionId)
          : this.sessions.get(message.sessionId);
        if (!session) break;
        // A dialog would cover the request that the user came for.
        if (session !== this.current || session.status === "needsYou") this.dialog = null;
        this.show(session);
        break;
      }
    }
  }

  #harnessMoved(harness: HarnessState): void {
    const before = this.harness;
    this.harness = harness;
    this.crash = harness.cause;
    this.#synced = false;
    if (before?.state === "running") {
      this.approvals = [];
      for (const session of this.sessions.values()) session.disconnect();
    }
    if (harness.state === "running") void this.sync();
    else if (harness.state === "failed" || harness.cause) this.started = true;
  }

  #open(paths: string[]): void {
    this.#toOpen.push(...paths);
    if (this.#synced) void this.#openWaiting();
  }

  async #openWaiting(): Promise<void> {
    // One path's failure stays on show when the next one opens.
    let problem: string | null = null;
    for (const path of this.#toOpen.splice(0)) {
      await this.openFolder(path);
      problem ??= this.problem;
      this.problem = problem;
    }
  }

  forget(id: string): void {
    this.sessions.delete(id);
    if (this.current?.id === id) this.show(null);
  }

  #withdraw(id: string): void {
    this.approvals = this.approvals.filter((approval) => approval.id !== id);
  }

  /** Shows its failure above the session. */
  async attempt(work: () => Promise<void>): Promise<void> {
    this.problem = null;
    try {
      await work();
    } catch (error) {
      this.problem = messageOf(error);
    }
  }
}
