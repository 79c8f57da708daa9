// Permission rules in words, and the parts of a line that they are about.

import type { Effect, Rule, RuleScope } from "../protocol/generated";

export const SCOPES: [RuleScope, string][] = [
  ["session", "This session"],
  ["workspace", "This project"],
  ["user", "Everywhere"],
];

export const EFFECTS: Record<Effect, { label: string; tone: "good" | "warn" | "bad" }> = {
  allow: { label: "Allow", tone: "good" },
  ask: { label: "Ask", tone: "warn" },
  deny: { label: "Deny", tone: "bad" },
};

export const BUILT_IN = "kiro";

/** Every scope's name, the narrowest first. */
export const SCOPE_NAMES = new Map([
  ...SCOPES,
  ["agent", "This agent"],
  ["repository", "The repository"],
  ["administration", "Your administrator"],
  [BUILT_IN, "Built in"],
]);

export function scopeName({ scope }: Rule): string {
  return SCOPE_NAMES.get(scope) ?? scope;
}

const CAPABILITY_NAMES = new Map([
  ["shell", "Commands"],
  ["fs_read", "Reading files"],
  ["fs_write", "Writing files"],
  ["filesystem", "Reading and writing"],
  ["mcp", "MCP tools"],
]);

export function capabilityName(capability: string): string {
  return CAPABILITY_NAMES.get(capability) ?? capability;
}

/** As in "deny shell rm *, sudo *". */
export function ruleInWords({ effect, capability, match }: Rule): string {
  const shown = match.length > 4 ? [...match.slice(0, 4), "…"] : match;
  return `${effect} ${capability} ${shown.join(", ")}`.trim();
}

export type Span = [start: number, end: number];

/** Cuts a text at its spans, which may nest and come in any order. */
export function marked(text: string, spans: (Span | null)[]): { text: string; marked: boolean }[] {
  const pieces = [];
  let at = 0;
  for (const [start, end] of spans.filter((span) => span !== null).sort(([a], [b]) => a - b)) {
    pieces.push({ text: text.slice(at, start), marked: false });
    pieces.push({ text: text.slice(Math.max(at, start), end), marked: true });
    at = Math.max(at, start, end);
  }
  return [...pieces, { text: text.slice(at), marked: false }].filter((piece) => piece.text);
}
