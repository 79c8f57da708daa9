// The commands that move the focus between the parts of the window.

import { tick } from "svelte";
import type { App } from "../state/app.svelte";
import type { Command } from "./list";

const PROMPT = "[aria-label=Prompt]";
const REQUEST = "[role=dialog]";
/** In reading order: each part, and what takes the focus in it if that is not its first control. */
const PARTS: [part: string, target?: string][] = [
  ["nav", "nav [aria-current]"],
  ["[aria-label=Conversation]", "[aria-label=Conversation]"],
  [REQUEST, REQUEST],
  [".composer", PROMPT],
  ["aside", "aside [aria-selected=true]"],
];

export default function commands(app: App): Command[] {
  return [
    {
      id: "prompt",
      name: "Go to the prompt",
      menu: "View",
      shortcut: "CmdOrCtrl+L",
      available: app.current !== null,
      run: () => element(PROMPT)?.focus(),
    },
    {
      id: "request",
      name: "Go to what needs you",
      menu: "View",
      shortcut: "CmdOrCtrl+Shift+A",
      available: app.approvals.length > 0 || Boolean(app.current?.setup.undecided),
      run: () => toRequest(app),
    },
    { id: "nextPart", name: "Go to the next part of the window", shortcut: "F6", run: () => toPart(1) },
    { id: "previousPart", name: "Go to the previous part of the window", shortcut: "Shift+F6", run: () => toPart(-1) },
  ];
}

/** The focus goes to the request itself, never to a button, so that no key on its way can answer. */
async function toRequest(app: App): Promise<void> {
  const asking = app.sessions.get(app.approvals[0]?.sessionId ?? "");
  if (!element(REQUEST) && asking) {
    app.show(asking);
    await import("../approval/Request.svelte");
    await tick();
    await new Promise(requestAnimationFrame);
  }
  element(REQUEST)?.focus();
}

function toPart(by: 1 | -1): void {
  const drawn = PARTS.filter(([part]) => element(part));
  const from = drawn.findIndex(([part]) => document.activeElement?.closest(part));
  const [part, target] = drawn.at(from < 0 ? Math.min(by, 0) : (from + by) % drawn.length) ?? [];
  if (part) ((target && element(target)) || element(`${part} button`))?.focus();
}

function element(selector: string): HTMLElement | null {
  return document.querySelector(selector);
}
