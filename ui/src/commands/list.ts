// Every command of the view, in one list for the palette, the shortcuts and the application menu.

import type { App } from "../state/app.svelte";
import windowCommands from "./window.commands";

export interface Command {
  id: string;
  name: string;
  /** The menu that lists it. With none, only the palette does. */
  menu?: "File" | "Edit" | "View" | "Session" | "Help";
  /** Modifiers, then a key, as in `CmdOrCtrl+Shift+P`, `Ctrl+PageDown` or `F6`. */
  shortcut?: string;
  /** Whether it can be run now. True unless given. */
  available?: boolean;
  /** It also works while a dialog is open. */
  overDialog?: boolean;
  run: () => unknown;
}

/** What a file named `*.commands.ts` exports as its default. It is called again when the state that it reads moves. */
export type Commands = (app: App) => Command[];

const FOUND = import.meta.glob<Commands>("../**/*.commands.ts", { eager: true, import: "default" });

/** The window's own lead each menu. */
const SOURCES = new Set([windowCommands, ...Object.values(FOUND)]);

export function commandsOf(app: App): Command[] {
  return [...SOURCES].flatMap((source) => source(app));
}

export function canRun(app: App, command: Command): boolean {
  return command.available !== false && (!app.dialog || command.overDialog === true);
}

/** Does nothing if there is no such command, or it cannot be run now. */
export function runCommand(app: App, id: string): void {
  const command = commandsOf(app).find((candidate) => candidate.id === id);
  if (command && canRun(app, command)) command.run();
}
