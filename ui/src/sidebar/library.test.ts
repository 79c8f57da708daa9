import { expect, test, vi } from "vitest";
import type { SessionSummary } from "../protocol/generated";
import { ScriptedHost } from "../state/scripted-host";
import { Library } from "./library.svelte";
import { Search } from "./search.svelte";

const summary = (id: string, title: string) => ({ id, title, project: "/p", updatedAt: 0 }) as SessionSummary;
const info = (id: string) => ({ _meta: { belay: summary(id, "read") } });

test("a page that arrives late does not undo what changed meanwhile", async () => {
  const library: Library = new Library(
    new ScriptedHost({
      "session/list": (params) => {
        if (!(params as { cursor?: string }).cursor) return { sessions: [info("a")], nextCursor: "2" };
        library.follow({ sessions: [summary("b", "renamed")], removed: ["c"] });
        return { sessions: [info("b"), info("c")] };
      },
    }),
  );
  await (
    await library.read()
  ).rest;
  expect(library.sessions.map(({ id, title }) => `${id} ${title}`).sort()).toEqual(["a read", "b renamed"]);
});

test("a search goes through empty slices, and a newer one ends it", async () => {
  const host = new ScriptedHost({
    "_belay/library/search": (params) => {
      const { query, cursor } = params as { query: string; cursor?: string };
      return query === "new" && cursor
        ? { sessions: [{ hits: [] }], nextCursor: null }
        : { sessions: [], nextCursor: "on" };
    },
  });
  const search = new Search(host);
  void search.start("endless");
  void search.start("new");
  await vi.waitUntil(() => !search.busy, { interval: 1 });
  expect([search.query, search.found.length, host.asked.length]).toEqual(["new", 1, 3]);
});
