// Attachments that keep the keyboard's place, and the view, with what the user is doing.

/** For a control that appears at the user's asking. It waits, because one that is still disabled takes no focus. */
export function takeFocus(element: HTMLElement): void {
  queueMicrotask(() => element.focus());
}

/** Keeps a form's end, with its messages and buttons, in view as it appears and grows. */
export function reveal(form: HTMLElement): () => void {
  const observer = new ResizeObserver(() => form.lastElementChild?.scrollIntoView({ block: "nearest" }));
  observer.observe(form);
  return () => observer.disconnect();
}

/** When the focused control is disabled for a while it gets the focus back; when it goes, what held it does. */
export function keepFocus(pane: HTMLElement): () => void {
  let path: HTMLElement[] = [];
  const focused = (event: Event): void => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  };
  const observer = new MutationObserver(() => {
    const heir = path.find((element) => element.isConnected);
    if (!heir || document.activeElement !== document.body) return;
    if (heir !== path[0] && !heir.hasAttribute("tabindex")) heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  });
  pane.addEventListener("focusin", focused);
  observer.observe(pane, { subtree: true, childList: true, attributeFilter: ["disabled"] });
  return () => {
    pane.removeEventListener("focusin", focused);
    observer.disconnect();
  };
}
