// Tells a deliberate key press from one that belongs to an input method.

/** WebKit reports the Enter that confirms a candidate this soon after the composition has ended. */
const SAME_PRESS_MS = 50;

export class Composition {
  #endedAt = -Infinity;

  end(event: Pick<Event, "timeStamp">): void {
    this.#endedAt = event.timeStamp;
  }

  /** Key code 229 is no guide: WebKit may give it to later, deliberate presses too. */
  owns(event: Pick<KeyboardEvent, "isComposing" | "timeStamp">): boolean {
    if (event.isComposing) return true;
    const confirming = event.timeStamp - this.#endedAt < SAME_PRESS_MS;
    this.#endedAt = -Infinity;
    return confirming;
  }
}

/** Keeps an input method's Enter and Escape from every field, form and dialog in the window. */
export function guardComposition(target: Window): void {
  const composition = new Composition();
  target.addEventListener("compositionend", (event) => composition.end(event), true);
  target.addEventListener(
    "keydown",
    (event) => {
      if (!composition.owns(event)) return;
      event.stopPropagation();
      if (!event.isComposing && (event.key === "Enter" || event.key === "Escape")) event.preventDefault();
    },
    true,
  );
}

/** The index that an arrow key moves to in a list, or null for any other key. */
export function stepped(key: string, index: number, length: number): number | null {
  if (key === "ArrowDown") return Math.min(index + 1, length - 1);
  return key === "ArrowUp" ? Math.max(index - 1, 0) : null;
}
