// Builds a tool call from its updates, and puts it into words.

import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { IconName } from "../parts/icons";
import { metaOf } from "../protocol/client";
import type { CallMeta, Halt } from "../protocol/generated";
import type { Session } from "../state/session.svelte";
import { isRunning, type Call } from "./rows";

/** What every view of a call is given. */
export interface CallProps {
  session: Session;
  call: Call;
  open?: boolean;
  ontoggle: (open: boolean) => void;
}

export function newCall(update: ToolCallUpdate): Call {
  const blank: Call = {
    id: update.toolCallId,
    title: "",
    kind: "other",
    status: "pending",
    text: "",
    steps: [],
    abridged: null,
    tool: "",
    subject: "",
    folder: null,
    summary: null,
    diff: null,
    exitCode: null,
    durationMs: null,
    changed: [],
    changedCount: 0,
    halted: null,
    sandboxed: false,
    deniedBy: null,
    note: null,
    parent: null,
    hook: null,
  };
  return updatedCall(blank, update);
}

export function updatedCall(call: Call, update: ToolCallUpdate): Call {
  const texts = update.content?.flatMap((part) =>
    part.type === "content" && part.content.type === "text" ? [part.content.text] : [],
  );
  return {
    ...call,
    ...metaOf<CallMeta>(update),
    title: update.title ?? call.title,
    kind: update.kind ?? call.kind,
    status: update.status ?? call.status,
    text: texts?.join("\n") ?? call.text,
  };
}

const VERBS: Record<string, [icon: IconName, attempt: string, done: string]> = {
  read_file: ["file", "Read", "Read"],
  list_directory: ["folder", "List", "Listed"],
  file_search: ["search", "Find files named", "Looked for files named"],
  grep_search: ["search", "Search for", "Searched for"],
  fs_write: ["pencil", "Write", "Wrote"],
  str_replace: ["pencil", "Edit", "Edited"],
  delete_file: ["trash", "Delete", "Deleted"],
  web_fetch: ["globe", "Fetch", "Fetched"],
  remote_web_search: ["globe", "Search the web for", "Searched the web for"],
  disclose_context: ["file", "Load", "Loaded"],
  update_plan: ["steps", "Update the plan", "Updated the plan"],
};

/** The past tense is kept for what really happened. */
export function wording(call: Call): { icon: IconName; verb: string; subject: string } {
  const known = Object.hasOwn(VERBS, call.tool) ? VERBS[call.tool] : undefined;
  if (!known)
    return { icon: call.tool === "control_process" ? "terminal" : "tool", verb: call.title || call.tool, subject: "" };
  const [icon, attempt, done] = known;
  const verb = call.status === "completed" ? done : attempt;
  if (call.tool === "list_directory" && call.subject === ".") return { icon, verb: `${verb} the project`, subject: "" };
  return { icon, verb, subject: call.subject };
}

export function isMcp(call: Call): boolean {
  return call.tool === "mcp" || call.tool.startsWith("mcp_");
}

const HALTS: Record<Halt, string> = {
  denied: "Denied",
  refused: "Refused",
  notStarted: "Not started",
  interrupted: "Interrupted",
  timedOut: "Timed out",
};

/** How a call ended, unless it ended well. */
export function mishap(call: Call): { label: string; bad: boolean } | null {
  if (isRunning(call)) return null;
  if (call.halted) return { label: HALTS[call.halted], bad: call.halted === "timedOut" };
  if (call.exitCode) return { label: `Exit ${call.exitCode}`, bad: true };
  return call.status === "failed" ? { label: "Failed", bad: true } : null;
}

/** What more there is to say about a call that did not succeed: the user's note, the rule, or the failure. */
export function remark(call: Call): string {
  if (call.note) return `Your note: ${call.note}`;
  if (call.halted === "refused") return call.text.replace(/^Refused: /, "");
  return call.status === "failed" && !call.halted && call.kind !== "execute" ? call.text : "";
}

const QUESTIONS: Partial<Record<Call["kind"], string>> = {
  execute: "Run this command?",
  edit: "Make this edit?",
  delete: "Delete this file?",
  read: "Allow this read?",
  search: "Allow this search?",
};

const TOOL_QUESTIONS = new Map([
  ["web_fetch", "Fetch this address?"],
  ["remote_web_search", "Search the web for this?"],
  ["invoke_sub_agent", "Give this task to a subagent?"],
  ["disclose_context", "Load this?"],
  ["kiro_powers", "Use this Power?"],
]);

/** What an approval asks. */
export function question(call: Call): string {
  if (isMcp(call)) return `Call ${call.title}?`;
  return TOOL_QUESTIONS.get(call.tool) ?? QUESTIONS[call.kind] ?? "Allow this?";
}
