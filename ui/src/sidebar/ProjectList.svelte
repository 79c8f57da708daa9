<!-- One project's sessions, and the ways to start another. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import type { SessionSummary } from "../protocol/generated";
  import { useApp } from "../state/context";
  import { baseName } from "../text/format";
  import { newWorktree } from "./actions";
  import Group from "./Group.svelte";
  import type { Project } from "./projects";

  const { project, folded, now }: { project: Project<SessionSummary>; folded: boolean; now: number } = $props();
  const app = useApp();

  const name = $derived(baseName(project.folder));
  const worktree = $derived(newWorktree(app, project.folder));
  // One that waits for its first prompt stands first, and only while it is of use.
  const entries = $derived.by(() => {
    const used = project.entries.filter(({ session }) => session.title !== null || session.worktree);
    const wanted = ({ id }: SessionSummary): boolean =>
      used.length === 0 || id === app.current?.id || app.sessions.get(id)?.draft.empty === false;
    const unused = project.entries.filter(
      ({ session }) => session.title === null && !session.worktree && wanted(session),
    );
    return [...unused, ...used];
  });
</script>

<Group {name} icon="folder" hint={project.folder} {entries} {folded} {now}>
  {#if project.entries[0]?.session.folderMissing}
    <button
      class="pill tone-warn"
      aria-label="Missing: locate {name}"
      title="Locate this project"
      disabled={!app.host.offers("_belay/project/move")}
      onclick={() => (app.dialog = { kind: "locate", project: project.folder })}
    >
      Missing
    </button>
  {:else}
    {#if worktree.available}
      <button
        class="button quiet square"
        aria-label="Start a worktree of {name}"
        title={worktree.name}
        onclick={worktree.run}
      >
        <Icon name={worktree.icon} size={13} />
      </button>
    {/if}
    <button
      class="button quiet square"
      aria-label="New session in {name}"
      title="New session in {name}"
      onclick={() => app.openFolder(project.folder)}
    >
      <Icon name="plus" size={12} />
    </button>
  {/if}
</Group>
