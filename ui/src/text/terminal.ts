// A command's output as a terminal would leave it.

import stripAnsi from "strip-ansi";

export function terminalText(output: string): string {
  return stripAnsi(output)
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n")
    .trimEnd();
}
