<!-- Searches everything that was said and done in any session, and goes to the place. -->
<script lang="ts">
  import { onDestroy } from "svelte";
  import Icon from "../parts/Icon.svelte";
  import Picker from "../parts/Picker.svelte";
  import type { IconName } from "../parts/icons";
  import type { Hit, SessionSummary, Speaker } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { age, baseName, count } from "../text/format";
  import { nameOf } from "./projects";
  import { Search } from "./search.svelte";

  type Entry =
    | { kind: "session"; session: SessionSummary; more: boolean }
    | { kind: "hit"; session: SessionSummary; hit: Hit }
    | { kind: "older" };

  const SPEAKERS: Record<Speaker, [IconName, string]> = {
    user: ["agent", "You"],
    agent: ["model", "The agent"],
    tool: ["terminal", "A tool"],
  };
  const RECENT = 8;
  const app = useApp();
  const search = new Search(app.host);
  const now = Date.now();
  onDestroy(() => search.stop());

  const entries = $derived<Entry[]>(
    search.query || search.problem
      ? [
          ...search.found.flatMap(({ session, hits, more }): Entry[] => [
            { kind: "session", session, more },
            ...hits.map((hit): Entry => ({ kind: "hit", session, hit })),
          ]),
          ...(search.cursor && !search.busy ? [{ kind: "older" } as const] : []),
        ]
      : app.library.sessions
          .filter(({ title, archived }) => title && !archived)
          .slice(0, RECENT)
          .map((session) => ({ kind: "session", session, more: false })),
  );
  const status = $derived.by(() => {
    if (search.problem) return search.problem;
    if (search.busy) return "Searching…";
    if (!search.query) return "Searches prompts, answers, commands and their output, in every project.";
    return search.found.length === 0
      ? "No session has those words."
      : `Found in ${count(search.found.length, "session")}${search.cursor ? " so far" : ""}.`;
  });

  function choose(entry: Entry): void {
    if (entry.kind === "older") return void search.more();
    app.dialog = null;
    const { hits = [] } = search.found.find(({ session }) => session === entry.session) ?? {};
    const hit = entry.kind === "hit" ? entry.hit : hits.find(({ dropped }) => !dropped);
    const session = app.open(entry.session.id);
    if (hit) session.reveal({ entry: hit.entry, words: search.query.trim().split(/\s+/) });
  }
</script>

<Picker
  label="Search sessions"
  field="Words to find"
  placeholder="Search all sessions"
  wide
  {entries}
  {status}
  oninput={(query: string) => search.start(query)}
  onchoose={choose}
>
  {#snippet option(entry: Entry)}
    {#if entry.kind === "session"}
      <span class="name clip">{nameOf(entry.session)}</span>
      {#if entry.session.archived}<span class="pill">Archived</span>{/if}
      <span class="grow detail clip">{baseName(entry.session.project)}{entry.more ? " · the latest matches" : ""}</span>
      <span class="detail figure">{age(entry.session.updatedAt, now)}</span>
    {:else if entry.kind === "hit"}
      {const speaker = $derived(SPEAKERS[entry.hit.speaker])}
      <span class="speaker" title={speaker[1]}>
        <Icon name={speaker[0]} size={13} /><span class="unseen">{speaker[1]}:</span>
      </span>
      <span class="grow clip soft">
        {#each entry.hit.excerpt as piece, index (index)}{#if index % 2}<mark>{piece}</mark>{:else}{piece}{/if}{/each}
      </span>
      {#if entry.hit.dropped}<span class="pill">Taken back</span>{/if}
    {:else}
      <span class="soft">Search older sessions</span>
    {/if}
  {/snippet}
</Picker>

<style>
  .name {
    font-weight: 500;
  }

  .speaker {
    display: flex;
    margin-left: var(--s2);
    color: var(--text-faint);
  }

  mark {
    border-radius: var(--radius-small);
    background: var(--warn-wash);
    color: var(--text);
    font-weight: 600;
  }
</style>
