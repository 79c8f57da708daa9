// One session as the harness reports it. Updates are folded at once and drawn once a frame.

import type { NewSessionResponse, SessionConfigOption, SessionInfo, SessionUpdate } from "@agentclientprotocol/sdk";
import { SvelteMap } from "svelte/reactivity";
import type { Host } from "../host/host";
import { call, failureOf, messageOf, metaOf, type News } from "../protocol/client";
import type { Coverage, Event, OpenedMeta, SessionMeta, Status, UsageMeta } from "../protocol/generated";
import { Fold } from "../timeline/fold";
import type { Checkpoint, Row } from "../timeline/rows";
import { Draft } from "./draft.svelte";
import { Effects } from "./effects.svelte";

export interface Usage {
  used: number;
  size: number;
  parts: UsageMeta | undefined;
}

export interface Notice {
  message: string;
  /** The cure is in Settings. */
  settings: boolean;
}

export class Session {
  title = $state<string | null>(null);
  folder = $state("");
  status = $state<Status>("idle");
  origin = $state<string | null>(null);
  folderMissing = $state(false);
  updatedAt = $state(Date.now());
  tour = $state(false);

  /** Whether the running harness sends this session's updates. */
  link = $state<"closed" | "loading" | "open" | "failed">("closed");
  loadProblem = $state("");
  rows = $state.raw<Row[]>([]);
  checkpoints = $state.raw<Checkpoint[]>([]);
  /** Counts replays. Row ids from different ones are unrelated. */
  replays = $state(0);
  /** The rows that the user has opened or closed, kept here because rows leave the page. */
  readonly expanded = new SvelteMap<number, boolean>();

  model = $state<string | null>(null);
  usage = $state.raw<Usage | null>(null);
  coverage = $state.raw<Coverage | null>(null);
  notice = $state.raw<Notice | null>(null);
  /** The prompt that was sent and has not been echoed yet. */
  sending = $state.raw<{ text: string } | null>(null);
  readonly draft: Draft;
  readonly effects: Effects;

  readonly name = $derived(this.title ?? "New session");
  readonly busy = $derived(this.status === "working" || this.status === "needsYou");
  readonly canSend = $derived(this.link === "open" && !this.busy && !this.sending);

  #fold = new Fold();
  #replaying = false;
  #frameAsked = false;

  constructor(
    private readonly host: Host,
    readonly id: string,
  ) {
    this.draft = new Draft(id);
    this.effects = new Effects(host, id);
  }

  listed(info: SessionInfo): void {
    const meta = metaOf<SessionMeta>(info);
    this.folder = info.cwd;
    this.title = info.title ?? null;
    if (info.updatedAt) this.updatedAt = Date.parse(info.updatedAt);
    if (!meta) return;
    if (this.link !== "open") this.status = meta.status;
    this.origin = meta.origin;
    this.folderMissing = meta.folderMissing;
  }

  opened(answer: Omit<NewSessionResponse, "sessionId">): void {
    const meta = metaOf<OpenedMeta>(answer);
    this.folder = meta?.folder ?? this.folder;
    this.tour = meta?.tour ?? false;
    this.#configure(answer.configOptions ?? []);
    this.link = "open";
    this.effects.stale = true;
  }

  async load(): Promise<void> {
    if (this.link === "open" || this.link === "loading") return;
    this.link = "loading";
    try {
      this.opened(await call(this.host, "session/load", { sessionId: this.id, cwd: this.folder, mcpServers: [] }));
    } catch (error) {
      this.link = "failed";
      this.loadProblem = messageOf(error);
    }
  }

  /** The harness has ended, so nothing that it said about the present holds. */
  disconnect(): void {
    this.link = "closed";
    this.status = "idle";
    this.coverage = null;
    this.effects.jobs = [];
  }

  /** A prompt that never enters the conversation goes back to the draft. */
  async send(text: string): Promise<void> {
    const sent = { text };
    this.sending = sent;
    this.notice = null;
    try {
      await call(this.host, "session/prompt", { sessionId: this.id, prompt: [{ type: "text", text }] });
    } catch (error) {
      const failure = failureOf(error);
      const withdrawn = failure?.promptWithdrawn === true || this.sending === sent;
      if (withdrawn) this.draft.offer(text);
      // Otherwise the timeline shows how the turn ended.
      if (withdrawn || failure?.code === "key") this.report(error);
    }
    if (this.sending === sent) this.sending = null;
  }

  cancel(): void {
    this.host.notify("session/cancel", { sessionId: this.id });
  }

  report(error: unknown): void {
    const code = failureOf(error)?.code;
    this.notice = { message: messageOf(error), settings: code === "noModel" || code === "key" || code === "model" };
  }

  receive(news: News): void {
    if ("sessionUpdate" in news) this.#update(news);
    else this.#event(news);
    this.#fold.apply(news, Date.now());
    if (this.#frameAsked) return;
    this.#frameAsked = true;
    requestAnimationFrame(() => {
      this.#frameAsked = false;
      if (!this.#replaying) this.#publish();
    });
  }

  #update(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "user_message_chunk":
        if (this.#replaying) break;
        this.sending = null;
        this.updatedAt = Date.now();
        break;
      case "session_info_update":
        if (update.title !== undefined) this.title = update.title;
        break;
      case "usage_update":
        this.usage = { used: update.used, size: update.size, parts: metaOf<UsageMeta>(update) };
        break;
      case "config_option_update":
        this.#configure(update.configOptions);
        break;
    }
  }

  #event(event: Event): void {
    switch (event.kind) {
      case "status":
        this.status = event.status;
        this.title = event.title;
        this.folder = event.folder;
        break;
      case "reset":
        // The old rows stay on show until the replay is complete.
        this.#fold = new Fold();
        this.#replaying = true;
        break;
      case "replayed":
        this.#replaying = false;
        this.replays++;
        this.expanded.clear();
        this.effects.stale = true;
        this.#publish();
        break;
      case "changesMoved":
        this.effects.stale = true;
        break;
      case "coverage":
        this.coverage = event;
        break;
    }
  }

  #configure(options: SessionConfigOption[]): void {
    const model = options.find((option) => option.id === "model");
    if (model?.type !== "select") return;
    const choices = model.options.flatMap((entry) => ("group" in entry ? entry.options : [entry]));
    this.model = choices.find(({ value }) => value === model.currentValue)?.name ?? model.currentValue;
  }

  #publish(): void {
    ({ rows: this.rows, checkpoints: this.checkpoints } = this.#fold.snapshot());
  }
}
