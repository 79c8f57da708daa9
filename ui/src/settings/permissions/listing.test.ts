import fc from "fast-check";
import { expect, test } from "vitest";
import type { Rule } from "../../protocol/generated";
import { marked } from "../../text/rules";
import { listed } from "./listing";

function rule(id: string, scope: string, revocable: boolean, ...match: string[]): Rule {
  return { id, scope, revocable, match, effect: "deny", capability: "shell", exclude: [], source: "" };
}

const rules = [
  rule("built in", "kiro", false, "git push *"),
  rule("preset", "session", false, "ls *"),
  rule("mine", "user", true, "rm *", "git clean *"),
  rule("for now", "session", true, "curl *"),
];
const ids = (search: string, builtIn: boolean) => listed(rules, search, builtIn).map(({ id }) => id);

test("the user's own rules come first, and built-in ones are folded away", () => {
  expect(ids(" ", false)).toEqual(["for now", "mine", "preset"]);
  expect(ids("", true)).toEqual(["for now", "mine", "preset", "built in"]);
});

test("a search needs every word, and reaches the folded rules", () => {
  expect(ids("GIT deny", false)).toEqual(["mine", "built in"]);
  expect(ids("git everywhere", false)).toEqual(["mine"]);
});

test("marking keeps the whole line, and marks just what the spans cover", () => {
  const spans = fc.array(fc.tuple(fc.nat(30), fc.nat(30)));
  const law = fc.property(fc.string({ maxLength: 24 }), spans, (line, spans) => {
    const pieces = marked(line, [null, ...spans]);
    expect(pieces.map(({ text }) => text).join("")).toBe(line);
    expect(pieces.flatMap((piece) => Array<boolean>(piece.text.length).fill(piece.marked))).toEqual(
      Array.from({ length: line.length }, (_, at) => spans.some(([start, end]) => start <= at && at < end)),
    );
  });
  fc.assert(law, { seed: 1 });
});
