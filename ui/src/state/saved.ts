// What the window remembers between runs. The harness keeps everything else.

type Key =
  | "theme"
  | "lastSession"
  | "diffLayout"
  | "history"
  | "sharing"
  | "proof"
  | `${"cloud" | "draft" | "attached" | "pasted" | "comments"}.${string}`;

export function recall(key: Key): string {
  return localStorage.getItem(`belay.${key}`) ?? "";
}

/** Returns false if there is no room. An empty value is forgotten. */
export function remember(key: Key, value: string): boolean {
  try {
    if (value) localStorage.setItem(`belay.${key}`, value);
    else localStorage.removeItem(`belay.${key}`);
    return true;
  } catch {
    return false;
  }
}

export function recallList<T>(key: Key): T[] {
  return JSON.parse(recall(key) || "[]") as T[];
}

export function rememberList(key: Key, items: unknown[]): void {
  remember(key, items.length > 0 ? JSON.stringify(items) : "");
}
