// What can be done to a session or a project, for the list's menus and the palette alike.

import { hostOf } from "../cloud/hosts.svelte";
import type { IconName } from "../parts/icons";
import { call } from "../protocol/client";
import type { Arrangement } from "../protocol/generated";
import type { App } from "../state/app.svelte";
import type { Listed } from "./projects";

export type LibraryDialog =
  | { kind: "rename" | "delete"; listed: Listed }
  | { kind: "merge"; listed: Listed; undo: boolean }
  | { kind: "newWorktree" | "locate"; project: string };

export interface Action {
  id: string;
  /** In the thing's own menu. */
  label: string;
  /** Anywhere else. */
  name: string;
  icon: IconName;
  available: boolean;
  run: () => unknown;
}

/** With no session, none of them is available. */
export function sessionActions(app: App, listed: Listed | undefined): Action[] {
  const action = (
    id: string,
    label: string,
    name: string,
    icon: IconName,
    when: boolean,
    run: (listed: Listed) => unknown,
  ): Action => ({
    id,
    label,
    name,
    icon,
    available: !!listed && when,
    run: () => listed && run(listed),
  });
  const arranges = listed?.project !== undefined && app.host.offers("_belay/session/arrange");
  const exports = !!listed?.title && app.host.offers("_belay/session/export");
  const merges = !!listed?.worktree && app.host.offers("_belay/worktree/apply");
  const pin = listed?.pinned ? "Unpin" : "Pin";
  const archive = listed?.archived ? "Unarchive" : "Archive";
  return [
    action(
      "rename",
      "Rename…",
      "Rename the session…",
      "pencil",
      arranges,
      (listed) => (app.dialog = { kind: "rename", listed }),
    ),
    action("pin", pin, `${pin} the session`, "pin", arranges, ({ id, pinned }) =>
      app.attempt(() => arrange(app, { sessionId: id, pinned: !pinned, archived: false })),
    ),
    action("archive", archive, `${archive} the session`, "archive", arranges, ({ id, archived }) =>
      app.attempt(() => arrange(app, { sessionId: id, archived: !archived, pinned: false })),
    ),
    action("export", "Export as Markdown…", "Export the session as Markdown…", "down", exports, ({ id }) =>
      app.attempt(async () => {
        const { fileName, markdown } = await call(app.host, "_belay/session/export", { sessionId: id });
        await app.host.saveText(fileName, markdown);
      }),
    ),
    action(
      "merge",
      "Bring back its work…",
      "Bring back the worktree’s work…",
      "merge",
      merges,
      (listed) => (app.dialog = { kind: "merge", listed, undo: false }),
    ),
    action(
      "delete",
      "Delete…",
      "Delete the session…",
      "trash",
      true,
      (listed) => (app.dialog = { kind: "delete", listed }),
    ),
  ];
}

export function newWorktree(app: App, project: string | undefined): Action {
  const name = "New session in a worktree…";
  return {
    id: "newWorktree",
    label: name,
    name,
    icon: "tree",
    available: !!project && app.host.offers("_belay/worktree/create"),
    run: () => project && (app.dialog = { kind: "newWorktree", project }),
  };
}

export async function arrange(app: App, arrangement: Arrangement): Promise<void> {
  await call(app.host, "_belay/session/arrange", arrangement);
  if (hostOf(arrangement.sessionId)) await app.hosts.refresh();
}
