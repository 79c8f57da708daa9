import { expect, test } from "vitest";
import { byProject } from "./projects";

const session = (id: string, project: string, updatedAt: number, origin: string | null = null) => ({
  id,
  project,
  updatedAt,
  origin,
});

test("branches nest under their origin, and recent families come first", () => {
  const projects = byProject(
    [
      session("old", "/a", 1),
      session("other", "/b", 5),
      session("newer", "/a", 4),
      session("branch", "/a", 2, "old"),
      session("twig", "/a", 9, "branch"),
      session("orphan", "/a", 3, "deleted"),
    ].sort((one, other) => other.updatedAt - one.updatedAt),
  );
  expect(projects.map(({ entries }) => entries.map(({ session, depth }) => `${depth} ${session.id}`))).toEqual([
    ["0 old", "1 branch", "2 twig", "0 newer", "0 orphan"],
    ["0 other"],
  ]);
});
