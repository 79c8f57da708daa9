// One session as the harness reports it. Updates are folded at once and drawn once a frame.

import type { AvailableCommand, NewSessionResponse, PlanEntry, SessionUpdate } from "@agentclientprotocol/sdk";
import { SvelteMap } from "svelte/reactivity";
import type { Host } from "../host/host";
import { call, failureOf, messageOf, metaOf, type News } from "../protocol/client";
import type { CallMeta, Coverage, Event, OpenedMeta, Status, UsageMeta } from "../protocol/generated";
import { Setup } from "../setup/setup.svelte";
import { AFTER_OPENING, UNWATCHED_PACE } from "../styles/timings";
import { Find } from "../timeline/find.svelte";
import { Fold } from "../timeline/fold";
import { History, MOST_ROWS, type Place } from "../timeline/history.svelte";
import type { Checkpoint, Row } from "../timeline/rows";
import { blocksOf, type Message } from "./attachments";
import { Draft } from "./draft.svelte";
import { Effects } from "./effects.svelte";
import { readOptions, type OptionId, type Options } from "./options";
import { Queue } from "./queue.svelte";

export interface Usage {
  used: number;
  size: number;
  parts: UsageMeta | undefined;
}

interface Notice {
  message: string;
  /** The cure is in Settings. */
  settings: boolean;
}

export class Session {
  title = $state<string | null>(null);
  folder = $state("");
  status = $state<Status>("idle");
  updatedAt = $state(Date.now());
  tour = $state(false);

  /** Whether the running harness sends this session's updates. */
  link = $state<"closed" | "loading" | "open" | "failed">("closed");
  loadProblem = $state("");
  /** The newest rows. `history` has the older ones that the user is reading. */
  rows = $state.raw<Row[]>([]);
  checkpoints = $state.raw<Checkpoint[]>([]);
  plan = $state.raw<PlanEntry[]>([]);
  /** Counts replays. Row ids from different ones are unrelated. */
  replays = $state(0);
  /** The rows that the user has opened or closed, kept here because rows leave the page. */
  readonly expanded = new SvelteMap<number, boolean>();

  options = $state.raw<Options>({});
  /** The harness's slash commands. */
  commands = $state.raw<AvailableCommand[]>([]);
  /** The last turn that had ended when the mode was chosen, and so did not run in it. */
  turnBeforeMode = $state<string>();
  /** Of the spec whose tasks it is running. */
  progress = $state.raw<{ done: number; total: number } | null>(null);
  ruleProblems = $state.raw<string[]>([]);
  /** The reason for having no sandbox that the user has dismissed. */
  noSandboxRead = $state("");
  usage = $state.raw<Usage | null>(null);
  coverage = $state.raw<Coverage | null>(null);
  notice = $state.raw<Notice | null>(null);
  /** The prompt that was sent and has not been echoed yet. */
  sending = $state.raw<Message | null>(null);
  readonly history: History;
  readonly find: Find;
  readonly draft: Draft;
  readonly queue: Queue;
  readonly effects: Effects;
  readonly setup: Setup;

  readonly name = $derived(this.title ?? "New session");
  readonly busy = $derived(this.status === "working" || this.status === "needsYou");
  readonly wasRestored = $derived(this.rows.some((row) => row.kind === "restored"));
  readonly canSend = $derived(this.link === "open" && !this.busy && !this.sending);

  #fold = new Fold();
  #replaying = false;
  #frameAsked = false;
  #held: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly host: Host,
    readonly id: string,
  ) {
    this.history = new History(host, id);
    this.find = new Find(host, id, this.history);
    this.draft = new Draft(id);
    this.queue = new Queue(host, id);
    this.effects = new Effects(host, id);
    this.setup = new Setup(host, id);
  }

  opened(answer: Omit<NewSessionResponse, "sessionId">): void {
    const meta = metaOf<OpenedMeta>(answer);
    this.folder = meta?.folder ?? this.folder;
    this.tour = meta?.tour ?? false;
    this.options = readOptions(answer.configOptions ?? []);
    this.link = "open";
    this.effects.stale = this.effects.jobsStale = this.setup.stale = true;
  }

  async load(): Promise<void> {
    if (this.link === "open" || this.link === "loading") return;
    this.link = "loading";
    try {
      this.opened(
        await call(this.host, "session/load", {
          sessionId: this.id,
          cwd: this.folder,
          mcpServers: [],
          _meta: { belay: { paged: true } },
        }),
      );
    } catch (error) {
      this.link = "failed";
      this.loadProblem = messageOf(error);
    }
  }

  /** Brings an entry into view, once the session is open. */
  reveal(place: Place): void {
    this.history.wanted = place;
  }

  /** The harness has ended, so nothing that it said about the present holds. */
  disconnect(): void {
    this.link = "closed";
    this.status = "idle";
    this.coverage = null;
    this.progress = null;
    this.effects.jobs = [];
    this.queue.messages = [];
    this.ruleProblems = [];
  }

  /** A prompt that never enters the conversation goes back to the draft. */
  async send(sent: Message): Promise<void> {
    this.sending = sent;
    this.notice = null;
    try {
      const answer = await call(this.host, "session/prompt", { sessionId: this.id, prompt: blocksOf(sent) });
      if (this.sending === sent && answer.stopReason === "cancelled") this.draft.offer(sent.text, sent.attachments);
    } catch (error) {
      const failure = failureOf(error);
      const withdrawn = failure?.promptWithdrawn === true || this.sending === sent;
      if (withdrawn) this.draft.offer(sent.text, sent.attachments);
      const inTimeline = this.#fold.snapshot().rows.at(-1)?.kind === "stopped";
      if (withdrawn || failure?.code === "key" || (failure && failure.code !== "host" && !inTimeline))
        this.report(error);
    }
    if (this.sending === sent) this.sending = null;
  }

  /** If the turn has ended meanwhile, the message starts the next. */
  async steer(message: Message, afterTurn: boolean): Promise<void> {
    this.notice = null;
    try {
      if (!(await this.queue.add(message, afterTurn))) await this.send(message);
    } catch (error) {
      this.draft.offer(message.text, message.attachments);
      this.report(error);
    }
  }

  /** False if it failed. */
  async choose(configId: OptionId, value: string): Promise<boolean> {
    if (configId === "mode" && value !== this.options.mode?.current) {
      this.turnBeforeMode = this.busy ? undefined : this.checkpoints.at(-1)?.id;
    }
    try {
      const answer = await call(this.host, "session/set_config_option", { sessionId: this.id, configId, value });
      this.options = readOptions(answer.configOptions);
      return true;
    } catch (error) {
      this.report(error);
      return false;
    }
  }

  async compact(): Promise<void> {
    this.notice = null;
    await call(this.host, "_kiro/session/compact", { sessionId: this.id }).catch((error: unknown) =>
      this.report(error),
    );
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
    const isWords = "sessionUpdate" in news && news.sessionUpdate.startsWith("agent_");
    // While the user types or reads further up, the frames are theirs.
    if (isWords && (this.draft.isBeingWritten() || !this.history.following)) {
      this.#held ??= setTimeout(() => this.#draw(), UNWATCHED_PACE);
    } else {
      this.#draw();
    }
  }

  #draw(): void {
    clearTimeout(this.#held);
    this.#held = undefined;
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
        this.usage = update.used ? { used: update.used, size: update.size, parts: metaOf<UsageMeta>(update) } : null;
        break;
      case "config_option_update":
        this.options = readOptions(update.configOptions);
        break;
      case "available_commands_update":
        this.commands = update.availableCommands;
        break;
      case "tool_call_update": {
        const movesJobs = update.kind === "execute" || metaOf<CallMeta>(update)?.tool === "control_process";
        if (movesJobs && (update.status === "completed" || update.status === "failed")) this.effects.jobsStale = true;
        break;
      }
    }
  }

  #event(event: Event): void {
    switch (event.kind) {
      case "status":
        if (event.status !== this.status) this.setup.statusMoved(event.status);
        this.status = event.status;
        this.title = event.title;
        this.folder = event.folder;
        break;
      case "reset":
        // The old rows stay on show until the replay is complete.
        this.#fold = new Fold();
        this.#replaying = true;
        this.queue.messages = [];
        break;
      case "replayed":
        this.#replaying = false;
        this.replays++;
        this.expanded.clear();
        this.history.forgetPages();
        this.effects.stale = true;
        this.#publish();
        void this.#completeCheckpoints();
        break;
      case "changesMoved":
        this.effects.stale = true;
        break;
      case "mcpMoved":
        this.setup.serversStale = true;
        this.setup.failure = event.problem ?? this.setup.failure;
        break;
      case "coverage":
        this.coverage = event;
        break;
      case "queue":
        this.queue.messages = event.messages;
        break;
      case "progress":
        this.progress = event.total > 0 ? event : null;
        break;
      case "ruleProblems":
        this.ruleProblems = event.problems;
        break;
    }
  }

  /** A replay of the newest page names only its own. */
  async #completeCheckpoints(): Promise<void> {
    const fold = this.#fold;
    if (this.history.live.start.turns === 0) return;
    await new Promise((resolve) => setTimeout(resolve, AFTER_OPENING));
    try {
      fold.completeCheckpoints((await call(this.host, "_belay/checkpoint/list", { sessionId: this.id })).checkpoints);
      if (!this.#replaying) this.#publish();
    } catch (error) {
      if (this.link === "open") this.report(error);
    }
  }

  #publish(): void {
    if (this.history.following && this.#fold.trim(MOST_ROWS)) this.history.forgetPages();
    this.history.live = this.#fold.snapshot();
    ({ rows: this.rows, checkpoints: this.checkpoints, plan: this.plan } = this.history.live);
  }
}
