// What the buttons of a spec and its tasks do.

import { SvelteMap } from "svelte/reactivity";
import { openReview } from "../changes/open";
import { call, failureOf } from "../protocol/client";
import type { SpecWork, TaskRun } from "../protocol/generated";
import type { App } from "../state/app.svelte";
import type { Session } from "../state/session.svelte";

/** The spec that the panel shows, by project folder. */
export const shown = new SvelteMap<string, string>();

type Run = Pick<TaskRun, "sessionId" | "toolCallId">;

/** Resolves when the work has ended, to false if it never began. Once it has begun, the timeline tells of a failure. */
export async function start(app: App, session: Session, work: SpecWork): Promise<boolean> {
  session.notice = null;
  try {
    await call(app.host, "_belay/spec/start", { sessionId: session.id, work });
    return true;
  } catch (error) {
    const failure = failureOf(error);
    if (failure?.promptWithdrawn || failure?.code === "key") session.report(error);
    return !failure?.promptWithdrawn;
  }
}

export function showInTimeline(app: App, run: TaskRun): void {
  app.open(run.sessionId).reveal({ entry: Number(run.checkpointId) });
}

/** A task's changes belong to the session that ran it, which need not be the one on show. */
export function review(app: App, { sessionId, toolCallId }: Run, task: string): void {
  openReview(app, app.open(sessionId), { title: `Changed by task ${task}`, over: { toolCallId } });
}

export function undo(app: App, { sessionId, toolCallId }: Run): void {
  app.dialog = { kind: "restore", session: app.open(sessionId), target: { toolCallId } };
}
