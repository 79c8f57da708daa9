// The commands that find, copy and move about in a conversation.

import type { Command } from "../commands/list";
import type { App } from "../state/app.svelte";
import type { Session } from "../state/session.svelte";
import type { Row } from "./rows";

export default function commands(app: App): Command[] {
  const session = app.current;
  const hasTurns = session?.link === "open" && session.checkpoints.length > 0;
  const paged = hasTurns && app.host.offers("_belay/history/find");
  const command = (about: Omit<Command, "run">, run: (session: Session) => unknown): Command => ({
    available: paged,
    ...about,
    run: () => session && run(session),
  });
  return [
    command(
      { id: "find", name: "Find in session…", menu: "Edit", shortcut: "CmdOrCtrl+F" },
      ({ find }) => find.opened++,
    ),
    command({ id: "findOlder", name: "Find an older match", menu: "Edit", shortcut: "CmdOrCtrl+G" }, ({ find }) =>
      find.step(1),
    ),
    command({ id: "findNewer", name: "Find a newer match", menu: "Edit", shortcut: "CmdOrCtrl+Shift+G" }, ({ find }) =>
      find.step(-1),
    ),
    command(
      {
        id: "copyAnswer",
        // In no menu: the webview lets only the page's own keys and clicks write to the clipboard.
        name: "Copy the latest answer",
        shortcut: "CmdOrCtrl+Shift+C",
        available: hasTurns,
      },
      copyAnswer,
    ),
    command(
      { id: "latestAnswer", name: "Go to the latest answer", menu: "View", shortcut: "CmdOrCtrl+Shift+L" },
      toAnswer,
    ),
    command({ id: "previousTurn", name: "Go to the previous turn", menu: "View", shortcut: "CmdOrCtrl+[" }, (shown) =>
      toTurn(shown, -1),
    ),
    command({ id: "nextTurn", name: "Go to the next turn", menu: "View", shortcut: "CmdOrCtrl+]" }, (shown) =>
      toTurn(shown, 1),
    ),
  ];
}

function latestAnswer(session: Session): Extract<Row, { kind: "message" }> | undefined {
  return session.rows.findLast((row) => row.kind === "message");
}

function copyAnswer(session: Session): void {
  const answer = latestAnswer(session);
  if (answer) navigator.clipboard.writeText(answer.text).catch((error: unknown) => session.report(error));
}

function toAnswer(session: Session): void {
  const answer = session.rows.findLast((row) => row.kind === "message" && row.entry > 0);
  if (answer) session.reveal({ entry: answer.entry, focus: true });
}

/** Counts from the row that has the focus, or else from the view. */
function toTurn(session: Session, by: 1 | -1): void {
  const { history, checkpoints } = session;
  const focused = document.activeElement?.closest<HTMLElement>("[data-entry]")?.dataset.entry;
  const row = history.rows.find(({ entry }) => String(entry) === focused);
  const inView = history.following ? (session.rows.at(-1)?.turn ?? 0) + 1 : history.turn;
  const from = row ? row.turn + Number(by < 0 && row.kind !== "prompt") : inView;
  const checkpoint = checkpoints.find(({ number }) => number === from + by);
  if (checkpoint) session.reveal({ entry: Number(checkpoint.id), focus: true });
  else if (by > 0) history.toLatest();
}
