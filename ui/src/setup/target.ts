// Reads what the user typed for a new MCP server. No shell ever sees it.

import type { McpTarget } from "../protocol/generated";

export function isAddress(line: string): boolean {
  return /^\s*https?:\/\//i.test(line);
}

/** `values` has a variable or a header on each line. Throws if something cannot be read. */
export function readTarget(line: string, values: string): McpTarget {
  if (isAddress(line)) return { kind: "url", url: line.trim(), headers: pairs(values, "Name: value") };
  const [command = "", ...args] = words(line);
  if (/^\w+=/.test(command)) throw new Error(`Put ${command.split("=")[0]} under Variables: no shell reads this line.`);
  return { kind: "command", command, args, env: pairs(values, "NAME=value") };
}

/** Quotes keep a word together. A backslash is itself, as in a Windows path. */
function words(line: string): string[] {
  const quoted = /"([^"]*)"|'([^']*)'/g;
  if (/["']/.test(line.replace(quoted, ""))) throw new Error("A quote in the command is not closed.");
  return (line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? []).map((word) => word.replace(quoted, "$1$2"));
}

function pairs(text: string, form: string): Record<string, string> {
  const entries = text.split("\n").flatMap((line, index): [string, string][] => {
    if (!line.trim()) return [];
    const [, name, value = ""] = /^([^\s:=]+)\s*[:=]\s*(.*)$/.exec(line.trim()) ?? [];
    if (!name) throw new Error(`Write line ${index + 1} as ${form}.`);
    return [[name, value.replace(/^(["'])(.*)\1$/, "$2")]];
  });
  return Object.fromEntries(entries);
}
