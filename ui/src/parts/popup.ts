// What menus and other popups share.

import { stepped } from "../text/keys";

export function isOutside({ target }: Event, ...elements: (HTMLElement | undefined)[]): boolean {
  return !(target instanceof Node && elements.some((element) => element?.contains(target)));
}

/** Moves the focus among a menu's buttons. False for any key but an arrow. */
export function stepFocus(menu: HTMLElement, key: string): boolean {
  const items = [...menu.querySelectorAll("button")];
  const focused = items.findIndex((item) => item === document.activeElement);
  const step = stepped(key, focused, items.length);
  if (step !== null) items[step]?.focus();
  return step !== null;
}
