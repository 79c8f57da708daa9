// For a form that appears at the user's asking.

/** An attachment. It waits, because a field that is still disabled takes no focus. */
export function takeFocus(element: HTMLElement): void {
  queueMicrotask(() => element.focus());
}
