import { expect, test, vi } from "vitest";
import { addToHistory, forgetHistory, historyOf, walk } from "./history";

test("the session's prompts come before the project's, and go with their session", () => {
  const saved = new Map<string, string>();
  vi.stubGlobal("localStorage", {
    getItem: (key: string) => saved.get(key),
    setItem: (key: string, value: string) => saved.set(key, value),
  });
  for (const [sessionId = "", folder = "", text = ""] of ["spa", "tpb", "uqc", "spd", "spa"]) {
    addToHistory({ sessionId, folder, text });
  }
  expect(historyOf("s", "p", ["phone", "a"])).toEqual(["a", "d", "phone", "b"]);
  forgetHistory("t");
  expect(historyOf("new", "p", [])).toEqual(["a", "d"]);
});

test.each([
  ["", 1, "new"],
  ["new", 1, "old"],
  ["old", 1, null],
  ["new", -1, ""],
  ["", -1, null],
  ["new, edited", 1, null],
] as const)("from %j a step of %i leads to %j", (shown, by, next) => {
  expect(walk(["new", "old"], shown, by)).toBe(next);
});
