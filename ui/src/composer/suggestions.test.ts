import { expect, test } from "vitest";
import { ScriptedHost } from "../state/scripted-host";
import { mentionAt, Suggestions } from "./suggestions.svelte";

test.each([
  ["@", 1, { start: 0, end: 1, query: "" }],
  ["see (@src/a and more", 11, { start: 5, end: 11, query: "src/a" }],
  ["@types/@x", 9, { start: 0, end: 9, query: "types/@x" }],
  ["me@example.com", 14, null],
  ["@done ", 6, null],
])("%s at %i", (text, caret, mention) => {
  expect(mentionAt(text, caret)).toEqual(mention);
});

test("fast typing asks for the first and last text only, and a closed list stays closed", async () => {
  const host = new ScriptedHost({
    "_belay/files/find": (params) => ({ paths: [(params as { query: string }).query] }),
  });
  const suggestions = new Suggestions(host, "s");
  for (const text of ["@a", "@ab", "@abc"]) suggestions.update(text, text.length);
  await suggestions.settled;
  expect([host.asked.length, suggestions.items]).toEqual([2, [{ path: "abc" }]]);

  suggestions.update("@abcd", 5);
  suggestions.close();
  await suggestions.settled;
  expect(suggestions.items).toEqual([]);
});
