<!-- Starts a session in a git worktree of its own. The one command that runs is the one in this field. -->
<script lang="ts">
  import { onMount } from "svelte";
  import Banner from "../parts/Banner.svelte";
  import Confirm from "../parts/Confirm.svelte";
  import { call } from "../protocol/client";
  import { useApp } from "../state/context";
  import { Task } from "../state/task.svelte";
  import { baseName } from "../text/format";

  const { project }: { project: string } = $props();
  const app = useApp();
  const asking = new Task();
  let setUp = $state("");

  onMount(() => {
    void asking.run(async () => {
      const offer = await call(app.host, "_belay/worktree/offer", { folder: project });
      if (offer.problem) throw new Error(offer.problem);
      setUp ||= offer.setUp;
    });
  });

  async function create(): Promise<void> {
    const made = await call(app.host, "_belay/worktree/create", { folder: project, setUp });
    const session = app.session(made.sessionId);
    session.folder = made.cwd;
    await session.load();
    app.show(session);
    if (made.prompt) void session.send({ text: made.prompt, attachments: [] });
  }
</script>

<Confirm
  title="New session in a worktree"
  summary="It works on a branch of its own, in a copy of {baseName(
    project,
  )} as it is now: with your uncommitted changes and small ignored files such as .env. The project stays as it is until you bring the work back."
  label="Start"
  ready={!asking.busy && !asking.problem}
  action={create}
>
  {#if asking.problem}
    <Banner tone="warn" message={asking.problem} />
  {:else}
    <label class="labelled">
      Set-up command (optional)
      <input class="field" placeholder="Such as npm ci" spellcheck="false" bind:value={setUp} />
    </label>
    <p class="detail">
      Ignored folders such as node_modules are not copied. This command runs once in the new worktree, with your rights,
      and is remembered for this project.
    </p>
  {/if}
</Confirm>

<style>
  input {
    font-family: var(--mono);
  }
</style>
