import fc from "fast-check";
import { expect, test } from "vitest";
import type { News } from "../protocol/client";
import { Fold, LIVE_OUTPUT } from "./fold";
import type { Row } from "./rows";

const text = (text: string) => ({ type: "text" as const, text });
const prompt = (words: string): News => ({
  sessionUpdate: "user_message_chunk",
  content: text(words),
  _meta: { belay: { checkpointId: words, at: 0 } },
});
const says = (messageId: string, words: string): News => ({
  sessionUpdate: "agent_message_chunk",
  messageId,
  content: text(words),
});
const thinks = (messageId: string, words: string): News => ({
  sessionUpdate: "agent_thought_chunk",
  messageId,
  content: text(words),
});
const calls = (toolCallId: string, tool: string): News => ({
  sessionUpdate: "tool_call",
  toolCallId,
  title: tool,
  _meta: { belay: { tool } },
});
const prints = (toolCallId: string, words: string): News => ({ kind: "output", toolCallId, text: words });
const ends = (toolCallId: string, words: string): News => ({
  sessionUpdate: "tool_call_update",
  toolCallId,
  status: "completed",
  content: [{ type: "content", content: text(words) }],
});
const retries = (messageId: string): News => ({ kind: "retrying", messageId, attempt: 1, waitMs: 5, reason: "busy" });

function fold(...all: News[]): Row[] {
  const folded = new Fold();
  for (const news of all) folded.apply(news, 0);
  return folded.snapshot().rows;
}

function sketch(...all: News[]): string[] {
  return fold(...all).map((row) => {
    if (row.kind === "reads")
      return `${row.turn} reads ${row.calls.map((call) => `${call.id}:${call.status}`).join(" ")}`;
    if (row.kind === "call") return `${row.turn} call ${row.call.text}`;
    return `${row.turn} ${row.kind}${"text" in row ? ` ${row.text}` : ""}`;
  });
}

test("a turn becomes rows, and a run of reads becomes one", () => {
  expect(
    sketch(
      prompt("fix"),
      thinks("m", "hm"),
      says("m", "On "),
      says("m", "it"),
      calls("a", "read_file"),
      calls("b", "read_file"),
      calls("c", "execute_bash"),
      ends("a", ""),
      prints("c", "1"),
      prints("c", "2"),
      prompt("more"),
    ),
  ).toEqual(["1 prompt", "1 thought hm", "1 message On it", "1 reads a:completed b:pending", "1 call 12", "2 prompt"]);
});

test("a retry voids what was streamed, and leaves no trace once the answer comes", () => {
  const failed = [prompt("go"), says("old", "kept"), thinks("m", "hm"), says("m", "half"), retries("m")];
  expect(sketch(...failed)).toEqual(["1 prompt", "1 message kept", "1 retry"]);
  expect(sketch(...failed, retries("m"), says("m", "whole"))).toEqual([
    "1 prompt",
    "1 message kept",
    "1 message whole",
  ]);
});

test("a turn's spend is the sum of its requests, and a steering message starts no turn", () => {
  const spent = (cost: number | null): News => ({ kind: "spent", input: 10, cached: 4, output: 1, cost });
  const steered = { ...prompt("no"), _meta: { belay: { steered: true } } };
  const folded = new Fold();
  for (const news of [prompt("a"), spent(2), steered, spent(null), prompt("b"), spent(null)]) folded.apply(news, 0);
  expect(folded.snapshot().spends.slice(1)).toEqual([
    { input: 20, cached: 8, output: 2, cost: 2 },
    { input: 10, cached: 4, output: 1, cost: null },
  ]);
});

test("a compaction leaves its summary, or no trace", () => {
  const begun: News[] = [prompt("go"), { kind: "compacting" }];
  const done: News = { kind: "compacted", summary: "s", before: 2, after: 1 };
  expect(sketch(...begun, done)).toEqual(["1 prompt", "1 compacted"]);
  expect(sketch(...begun, { kind: "status", status: "idle", title: null, folder: "" })).toEqual(["1 prompt"]);
});

test("a page goes on counting turns, and trimming lets go of whole turns but of no checkpoint", () => {
  const folded = new Fold({ first: 100, turns: 2 });
  for (const entry of [100, 110, 120, 130]) {
    const saved = (entry: number): News => ({ kind: "saved", entry, abridged: false });
    for (const news of [prompt(`${entry}`), saved(entry), says(`${entry}`, "ok"), saved(entry + 1)])
      folded.apply(news, 0);
  }
  folded.completeCheckpoints(["a", "b", "100"].map((id) => ({ id, prompt: id })));
  expect([folded.trim(8), folded.trim(4)]).toEqual([false, true]);
  const { start, rows, checkpoints } = folded.snapshot();
  expect(start).toEqual({ first: 120, turns: 4 });
  expect(rows.map((row) => `${row.turn}:${row.entry}`)).toEqual(["5:120", "5:121", "6:130", "6:131"]);
  expect(checkpoints.map(({ number, id }) => `${number}:${id}`).join()).toBe("1:a,2:b,3:100,4:110,5:120,6:130");
});

test("live output is bounded, and the last update replaces it", () => {
  const running = [calls("c", "execute_bash"), prints("c", "a".repeat(LIVE_OUTPUT)), prints("c", "b")];
  expect(sketch(...running)).toEqual([`0 call ${"a".repeat(LIVE_OUTPUT - 1)}b`]);
  expect(sketch(...running, ends("c", "done"))).toEqual(["0 call done"]);
});

test("an id that a model uses again names the newer call", () => {
  const all = [calls("c", "execute_bash"), ends("c", "first"), calls("c", "execute_bash"), ends("c", "second")];
  expect(sketch(...all)).toEqual(["0 call first", "0 call second"]);
});

test("chunking and batching never change the rows, nor a snapshot already taken", () => {
  const id = fc.constantFrom("a", "b", "c");
  const pieces = fc.array(fc.string({ unit: fc.constantFrom("x", "é", " ", "\n"), maxLength: 3 }), { maxLength: 5 });
  const streamed = fc.tuple(fc.constantFrom(says, thinks, prints), id, pieces).map(([make, name, parts]) => ({
    whole: make(name, parts.join("")),
    cut: parts.map((part) => make(name, part)),
  }));
  const single = fc
    .oneof(
      id.map(prompt),
      id.map(retries),
      id.map((name) => ends(name, "end")),
      fc.tuple(id, fc.constantFrom("read_file", "execute_bash")).map(([name, tool]) => calls(name, tool)),
    )
    .map((news) => ({ whole: news, cut: [news] }));

  fc.assert(
    fc.property(
      fc.array(fc.oneof(streamed, single), { maxLength: 40, size: "max" }),
      fc.integer({ min: 1, max: 7 }),
      (steps, batch) => {
        const live = new Fold();
        const frames: [Row[], Row[]][] = [];
        for (const [index, news] of steps.flatMap((step) => step.cut).entries()) {
          live.apply(news, 0);
          if (index % batch === 0) frames.push([live.snapshot().rows, structuredClone(live.snapshot().rows)]);
        }
        expect(live.snapshot().rows).toEqual(fold(...steps.map((step) => step.whole)));
        for (const [rows, copy] of frames) expect(rows).toEqual(copy);
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

test("parallel subagents keep their own calls, live and in a replay, though ids repeat", () => {
  const step = (sessionUpdate: "tool_call" | "tool_call_update", parent: string, status: "in_progress" | "failed") =>
    ({ sessionUpdate, toolCallId: "1", title: parent, status, _meta: { belay: { parent } } }) as News;
  const [a, b] = [calls("a", "invoke_sub_agent"), calls("b", "invoke_sub_agent")];
  const nested = (...all: News[]) =>
    fold(calls("a", "earlier"), ends("a", ""), ...all).map(
      (row) => row.kind === "call" && row.call.steps.map((it) => `${it.title} ${it.status} ${it.text}`).join(),
    );
  const [inA, inB] = [step("tool_call", "a", "in_progress"), step("tool_call", "b", "in_progress")];
  const later = [step("tool_call_update", "b", "failed"), prints("1", "out")];
  expect(nested(a, b, inA, inB, ...later)).toEqual(["", "a in_progress out", "b failed "]);
  expect(nested(inB, inA, a, b, ...later)).toEqual(["", "a in_progress out", "b failed "]);
});
