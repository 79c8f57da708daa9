// Folds a session's updates into rows. How the text was cut into chunks never shows in the result.

import type { ContentChunk, PlanEntry, SessionUpdate } from "@agentclientprotocol/sdk";
import { metaOf, type News } from "../protocol/client";
import type { CallMeta, Event, PageStart, PromptMeta, Spend } from "../protocol/generated";
import { newCall, updatedCall } from "./calls";
import { isRunning, type Call, type Checkpoint, type Row, type RowContent } from "./rows";

/** How much of a running command's output is held, in UTF-16 units from its end. */
export const LIVE_OUTPUT = 32_768;

export interface Folded {
  start: PageStart;
  rows: Row[];
  checkpoints: Checkpoint[];
  /** By the checkpoint's number. */
  spends: (Spend | undefined)[];
  plan: PlanEntry[];
}

export class Fold {
  #rows: Row[] = [];
  #checkpoints: Checkpoint[] = [];
  #spends: (Spend | undefined)[] = [];
  #plan: PlanEntry[] = [];
  #start: PageStart;
  #turn: number;
  #nextId: number;
  /** The ids of the rows that have changed since the last entry was saved. */
  #unsaved = new Set<number>();
  #lastCall: Call | undefined;
  /** A replay gives a subagent's calls before the call that started it. They wait here, by that call's id. */
  #early = new Map<string, Call[]>();

  constructor(start: PageStart = { first: 0, turns: 0 }, firstId = 0) {
    [this.#start, this.#turn, this.#nextId] = [start, start.turns, firstId];
  }

  apply(news: News, now: number): void {
    if ("sessionUpdate" in news) this.#update(news);
    else this.#event(news, now);
  }

  /** Later updates leave the result as it is. */
  snapshot(): Folded {
    const rows = this.#rows.slice();
    return { start: this.#start, rows, checkpoints: this.#checkpoints, spends: this.#spends.slice(), plan: this.#plan };
  }

  /** Takes the checkpoints from before its page out of the list of them all. */
  completeCheckpoints(all: Pick<Checkpoint, "id" | "prompt">[]): void {
    const earlier = all.slice(0, this.#turn - this.#checkpoints.length);
    this.#checkpoints = [
      ...earlier.map(({ id, prompt }, index) => ({ id, prompt, number: index + 1 })),
      ...this.#checkpoints,
    ];
  }

  /** If it has more than `most` rows, lets go of the oldest turns, down to about half. Says whether it did. */
  trim(most: number): boolean {
    if (this.#rows.length <= most) return false;
    const cut = this.#rows.slice(0, -most / 2).findLastIndex((row) => row.kind === "prompt" && row.entry > 0);
    const first = this.#rows[cut];
    if (!first || cut === 0) return false;
    this.#start = { first: first.entry, turns: first.turn - 1 };
    this.#rows = this.#rows.slice(cut);
    this.#spends = this.#spends.map((spend, turn) => (turn < first.turn ? undefined : spend));
    return true;
  }

  #update(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "user_message_chunk":
        this.#prompt(update);
        break;
      case "agent_message_chunk":
        this.#stream("message", update);
        break;
      case "agent_thought_chunk":
        this.#stream("thought", update);
        break;
      case "tool_call":
        this.#begin(newCall(update));
        break;
      case "tool_call_update": {
        const parent = metaOf<CallMeta>(update)?.parent;
        const change = (call: Call): Call => updatedCall(call, update);
        if (parent) this.#changeSteps(parent, (steps) => changedLast(steps, update.toolCallId, change) ?? steps);
        else this.#change(update.toolCallId, change);
        break;
      }
      case "plan":
        this.#plan = update.entries;
        break;
    }
  }

  #event(event: Event, now: number): void {
    switch (event.kind) {
      case "page":
        [this.#start, this.#turn] = [event, event.turns];
        break;
      case "saved":
        this.#saved(event.entry, event.abridged);
        break;
      case "output":
        this.#output(event.toolCallId, (call) => ({ ...call, text: (call.text + event.text).slice(-LIVE_OUTPUT) }));
        break;
      case "retrying":
        this.#rows = this.#rows.filter((row) => !("messageId" in row) || row.messageId !== event.messageId);
        this.#add({ kind: "retry", attempt: event.attempt, until: now + event.waitMs, reason: event.reason });
        break;
      case "restored":
        this.#add({ kind: "restored", marker: event });
        break;
      case "spent":
        this.#spends[this.#turn] = sum(this.#spends[this.#turn], event);
        break;
      case "loaded":
      case "modelChosen":
      case "compacting":
      case "compacted":
      case "stopped":
      case "userEdited":
      case "problem":
        this.#add(event);
        break;
      case "status":
        if (event.status !== "working") this.#endWait();
        break;
    }
  }

  #prompt(chunk: ContentChunk): void {
    const meta = metaOf<PromptMeta>(chunk);
    if (!meta) return;
    const { attachments } = meta;
    if (meta.steered) {
      this.#add({ kind: "steered", text: textOf(chunk), attachments });
      return;
    }
    const checkpoint = { id: meta.checkpointId, number: ++this.#turn, prompt: textOf(chunk) };
    this.#checkpoints = [...this.#checkpoints, checkpoint];
    this.#add({ kind: "prompt", checkpoint, at: meta.at, attachments });
  }

  #saved(entry: number, abridged: boolean): void {
    // Only a replay abridges, and nothing has seen its rows yet.
    if (abridged && this.#lastCall) this.#lastCall.abridged = entry;
    for (const id of this.#unsaved) {
      const index = this.#rows.findLastIndex((row) => row.id <= id);
      const row = this.#rows[index];
      if (row?.id === id) this.#rows[index] = { ...row, entry };
    }
    this.#unsaved.clear();
  }

  #stream(kind: "message" | "thought", chunk: ContentChunk): void {
    const text = textOf(chunk);
    const messageId = chunk.messageId ?? null;
    const last = this.#rows.at(-1);
    if (last?.kind === kind && last.messageId === messageId) {
      this.#put(this.#rows.length - 1, { ...last, text: last.text + text });
    } else if (text.trim()) {
      this.#add({ kind, messageId, text: text.trimStart() });
    }
  }

  #begin(call: Call): void {
    const last = this.#rows.at(-1);
    const steps = call.parent ? undefined : this.#early.get(call.id);
    this.#lastCall = steps ? { ...call, steps } : call;
    if (call.parent) this.#changeSteps(call.parent, (earlier) => [...earlier, call]);
    else if (steps && this.#early.delete(call.id)) this.#add({ kind: "call", call: this.#lastCall });
    else if (call.tool !== "read_file") this.#add({ kind: "call", call });
    else if (last?.kind === "reads") this.#put(this.#rows.length - 1, { ...last, calls: [...last.calls, call] });
    else this.#add({ kind: "reads", calls: [call] });
  }

  /** Output names no parent, so running subagents are searched first. */
  #output(id: string, change: (call: Call) => Call): void {
    const prints = (step: Call): boolean => step.id === id && step.status === "in_progress";
    const row = this.#rows.findLast((row) => row.kind === "call" && (prints(row.call) || row.call.steps.some(prints)));
    if (row?.kind === "call" && row.call.steps.length > 0) {
      this.#changeSteps(row.call.id, (steps) => changedLast(steps, id, change) ?? steps);
    } else {
      this.#change(id, change);
    }
  }

  /** Only a running call can be the parent: a finished one with its id belongs to an earlier reply. */
  #changeSteps(parent: string, change: (steps: Call[]) => Call[]): void {
    for (let index = this.#rows.length - 1; index >= 0; index--) {
      const row = this.#rows[index];
      if (row?.kind === "prompt") break;
      if (row?.kind === "call" && row.call.id === parent && isRunning(row.call)) {
        this.#put(index, { ...row, call: { ...row.call, steps: change(row.call.steps) } });
        return;
      }
    }
    this.#early.set(parent, change(this.#early.get(parent) ?? []));
  }

  /** Searches from the end: the call is nearly always there, and some models use an id again. */
  #change(id: string, change: (call: Call) => Call): void {
    for (let index = this.#rows.length - 1; index >= 0; index--) {
      const row = this.#rows[index];
      if (row?.kind === "call" && row.call.id === id) {
        this.#put(index, { ...row, call: change(row.call) });
        return;
      }
      if (row?.kind === "reads") {
        const calls = changedLast(row.calls, id, change);
        if (!calls) continue;
        this.#put(index, { ...row, calls });
        return;
      }
    }
  }

  #add(content: RowContent): void {
    this.#endWait();
    this.#put(this.#rows.length, { ...content, id: this.#nextId++, turn: this.#turn, entry: 0 });
  }

  #put(index: number, row: Row): void {
    this.#rows[index] = row;
    this.#unsaved.add(row.id);
  }

  /** A row that stands for a wait leaves no trace. */
  #endWait(): void {
    const kind = this.#rows.at(-1)?.kind;
    if (kind === "retry" || kind === "compacting") this.#rows.pop();
  }
}

/** Null if no call has that id. */
function changedLast(calls: Call[], id: string, change: (call: Call) => Call): Call[] | null {
  const found = calls.findLast((call) => call.id === id);
  return found ? calls.map((call) => (call === found ? change(call) : call)) : null;
}

export function sum(earlier: Spend | undefined, { input, cached, output, cost }: Spend): Spend {
  if (!earlier) return { input, cached, output, cost };
  return {
    input: earlier.input + input,
    cached: earlier.cached + cached,
    output: earlier.output + output,
    cost: cost === null ? earlier.cost : (earlier.cost ?? 0) + cost,
  };
}

function textOf(chunk: ContentChunk): string {
  return chunk.content.type === "text" ? chunk.content.text : "";
}
