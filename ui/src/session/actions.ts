// What the composer and the Undo bar do.

import { addToHistory } from "../composer/history";
import type { Host } from "../host/host";
import { call, failureOf } from "../protocol/client";
import type { App } from "../state/app.svelte";
import type { Target } from "../state/dialogs";
import type { Session } from "../state/session.svelte";
import { readCommand, type Command } from "./commands";

/** Sends the draft, steers with it, or carries out its command. */
export function submit(app: App, session: Session, afterTurn = false): void {
  const { draft } = session;
  if (draft.empty || session.link !== "open") return;
  const command = readCommand(draft.text, session.checkpoints, session.rows);
  if (command?.kind === "refused") {
    session.report(command.message);
  } else if (command) {
    draft.text = "";
    session.notice = null;
    carryOut(app, session, command);
  } else {
    const message = draft.take();
    addToHistory({ sessionId: session.id, folder: session.folder, text: message.text });
    void (session.canSend ? session.send(message) : session.steer(message, afterTurn));
  }
}

/** If they reach no model, they come back in the draft. */
export function sendComments(session: Session): void {
  const message = { text: session.draft.comments.take(), attachments: [] };
  void (session.canSend ? session.send(message) : session.steer(message, false));
}

/** Does what typing that command would, and leaves the draft alone. */
export function runSlashCommand(app: App, session: Session, text: string): void {
  const command = readCommand(text, session.checkpoints, session.rows);
  if (command?.kind === "refused") session.report(command.message);
  else if (command) carryOut(app, session, command);
}

export async function undoLastTurn(app: App, session: Session): Promise<void> {
  const checkpoint = session.checkpoints.at(-1);
  if (checkpoint) await undo(app, session, checkpoint.id);
}

/** Passes over turns that changed no file, or are undone already. */
async function undoLastChange(app: App, session: Session): Promise<void> {
  const { turns } = await call(app.host, "_belay/changes/list", { sessionId: session.id });
  const turn = turns.findLast(({ undone }) => !undone);
  if (turn) await undo(app, session, turn.checkpointId);
  else session.report("No turn has changes to take back.");
}

/** Resolves to the restore's id, or does nothing if the plan holds anything that the user should see first. */
export async function applyIfPlain(host: Host, session: Session, target: Target): Promise<string | null> {
  const request = { sessionId: session.id, ...target };
  const plan = await call(host, "_belay/restore/preview", request);
  const simple = plan.files.length > 0 && plan.files.every((file) => !file.doubtful && file.action !== "conflict");
  if (!simple || plan.notes.length > 0 || session.busy) return null;
  return (await call(host, "_belay/restore/apply", { ...request, planId: plan.planId })).restoreId;
}

async function undo(app: App, session: Session, checkpointId: string): Promise<void> {
  const target = { checkpointId, scope: "turn" } as const;
  try {
    if (await applyIfPlain(app.host, session, target)) return;
  } catch (error) {
    if (failureOf(error)?.code !== "stalePlan") {
      session.report(error);
      return;
    }
  }
  app.dialog = { kind: "restore", session, target };
}

function carryOut(app: App, session: Session, command: Command): void {
  switch (command.kind) {
    case "checkpoints":
    case "rewind":
      app.dialog = { ...command, session };
      break;
    case "restore":
      app.dialog = { kind: "restore", session, target: { checkpointId: command.checkpointId, scope: command.scope } };
      break;
    case "redo":
      app.dialog = { kind: "restore", session, target: { restoreId: command.restoreId } };
      break;
    case "compact":
      void session.compact();
      break;
    case "undoLast":
      undoLastChange(app, session).catch((error: unknown) => session.report(error));
      break;
  }
}
