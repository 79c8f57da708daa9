// Earlier prompts, to be walked through with the arrow keys: the session's own, then the project's.

import { recallList, rememberList } from "../state/saved";

interface Sent {
  sessionId: string;
  folder: string;
  text: string;
}

const MOST_KEPT = 200;
const LONGEST_KEPT = 4000;

export function addToHistory(sent: Sent): void {
  if (!sent.text || sent.text.length > LONGEST_KEPT) return;
  rememberList("history", [sent, ...recallList<Sent>("history")].slice(0, MOST_KEPT));
}

export function forgetHistory(sessionId: string): void {
  rememberList(
    "history",
    recallList<Sent>("history").filter((sent) => sent.sessionId !== sessionId),
  );
}

/** Newest first, each once. `prompts` are those of the session's timeline, oldest first, whichever client sent them. */
export function historyOf(sessionId: string, folder: string, prompts: string[]): string[] {
  const project = recallList<Sent>("history").filter((sent) => sent.folder === folder);
  const own = project.filter((sent) => sent.sessionId === sessionId);
  const texts = (all: Sent[]): string[] => all.map((sent) => sent.text);
  return [...new Set([...texts(own), ...prompts.toReversed(), ...texts(project)])].filter(Boolean);
}

/** The text that a step leads to, or null if the key should move the caret. What the user has written is never left. */
export function walk(history: string[], shown: string, by: 1 | -1): string | null {
  const place = history.indexOf(shown);
  if (place < 0 && shown !== "") return null;
  return place + by === -1 ? "" : (history[place + by] ?? null);
}
