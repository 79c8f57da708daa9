import { expect, test } from "vitest";
import type { Spec, SpecTask } from "../protocol/generated";
import { ScriptedHost } from "../state/scripted-host";
import { partsOf } from "./parts";
import { specReader } from "./reading";
import { rowsOf } from "./tree";

function task(id: string, more: Partial<SpecTask>): SpecTask {
  const blank = { number: null, title: id, optional: false, leaf: true, section: 0, details: "", run: null };
  return { ...blank, id, state: "notStarted", depth: 0, cites: [], unknown: [], ...more };
}

function outline(tasks: SpecTask[], folded: string[] = []): string[] {
  const spec = { tasks, sections: ["One", "Two"] } as Spec;
  return rowsOf(spec, new Set(folded)).map((row) =>
    row.kind === "task" ? `${row.task.id} ${row.state} ${row.done}/${row.total}` : `${row.title}: ${row.left.join()}`,
  );
}

test("a group takes its state from its tasks, and hides them when folded", () => {
  const tasks = [
    task("a", { leaf: false }),
    task("a1", { depth: 1, state: "done" }),
    task("a2", { depth: 1, optional: true }),
    task("b", { leaf: false, section: 1 }),
    task("b1", { depth: 1, state: "failed", section: 1 }),
  ];
  expect(outline(tasks, ["a"])).toEqual(["One: ", "a done 1/1", "Two: b", "b failed 0/1", "b1 failed 0/0"]);
  expect(outline(tasks.slice(0, 2))).toEqual(["a done 1/1", "a1 done 0/0"]);
});

test("tasks that were left out of an answer are taken from the last, and keep their rows", async () => {
  const batches = (...digests: string[]) => digests.map((digest) => ({ digest, count: 1 }));
  const answers = [
    { batches: batches("a", "b"), tasks: [task("a", {}), task("b", {})] },
    { batches: batches("a", "c", "b"), tasks: [task("c", {})] },
  ];
  const host = new ScriptedHost({ "_belay/spec/get": () => answers.shift() });
  const read = specReader(host);
  const before = rowsOf(await read("s", "n"), new Set());
  const spec = await read("s", "n");
  expect(host.paramsOf("_belay/spec/get")[1]).toMatchObject({ known: ["a", "b"] });
  expect(spec.tasks.map(({ id }) => id)).toEqual(["a", "c", "b"]);
  expect(rowsOf(spec, new Set(), before)[0]).toBe(before[0]);
});

test("a document is cut at headings and diagrams, never inside code", () => {
  const text = "# A\r\n````md\n# no\n```mermaid\n```\n````\n## B\n```mermaid\ngraph TD\n```\nafter";
  expect(partsOf(text).map(({ line, diagram, lines }) => [line, diagram, lines.at(-1)])).toEqual([
    [1, false, "````"],
    [7, false, "## B"],
    [8, true, "graph TD"],
    [11, false, "after"],
  ]);
});

test("a long checklist is cut between its outermost items, and loses no line", () => {
  const text = Array.from({ length: 500 }, (_, index) => `- [ ] ${index}\n  - detail`).join("\n");
  const parts = partsOf(text);
  expect(parts.every(({ lines }) => lines.length <= 31 && lines[0]?.startsWith("- [ ]"))).toBe(true);
  expect(parts.flatMap(({ lines }) => lines).join("\n")).toBe(text);
});
