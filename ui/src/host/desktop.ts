// What only the desktop app can do. `src-tauri/src/desktop.rs` is the other end. A promise rejects with the cause.

export interface Desktop {
  settings(): Promise<DesktopSettings>;
  prefer(change: Change): Promise<void>;
  /** Lets the user pick another `belay` and starts it. It asks first if that would stop work. */
  chooseHarness(): Promise<void>;
  useBundledHarness(): Promise<void>;
  /** Lists the view's commands in the application menu. `run` gets the id of a chosen one. */
  setMenu(entries: MenuEntry[], run: (id: string) => void): void;
  /** The session on show raises no notification while the window has the focus. */
  showing(sessionId: string | null): void;
}

export interface DesktopSettings {
  preferences: Preferences;
  /** Why the preferences cannot be read or saved. */
  problem: string | null;
  hasTray: boolean;
  hasSafeRendering: boolean;
}

interface Preferences extends Record<Switch, boolean> {
  /** The `belay` that runs in place of the bundled one. */
  harness: string | null;
}

export type Switch = "tray" | "notifications" | "sound" | "safeRendering";

/** One field. */
export type Change = { theme: string } | { zoom: "in" | "out" | "reset" } | Partial<Record<Switch, boolean>>;

export interface MenuEntry {
  id: string;
  name: string;
  menu: "File" | "Edit" | "View" | "Session" | "Help";
  shortcut?: string;
  enabled: boolean;
}
