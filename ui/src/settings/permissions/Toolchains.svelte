<!-- The rules on offer for building and testing this project. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import type { Toolchain } from "../../protocol/generated";
  import { Task } from "../../state/task.svelte";
  import Patterns from "./Patterns.svelte";
  import type { Policy } from "./policy.svelte";

  const { policy, toolchains }: { policy: Policy; toolchains: Toolchain[] } = $props();
  const task = new Task();

  function allow(patterns: string[]): void {
    void task.run(() => policy.add({ scope: "workspace", effect: "allow", capability: "shell", patterns }));
  }
</script>

<section class="stack" aria-label="Build and test">
  <div class="row">
    <h3 class="figure">Build and test</h3>
    <p class="detail">These run the project’s own code, unasked and outside the sandbox.</p>
  </div>
  {#each toolchains as { name, patterns } (name)}
    <div class="card row">
      <p class="grow"><span>{name}</span> <Patterns {patterns} /></p>
      <button
        class="button"
        aria-label="Allow for this project: {name}"
        disabled={task.busy}
        onclick={() => allow(patterns)}
      >
        Allow for this project
      </button>
    </div>
  {/each}
  {#if task.problem}<Banner message={task.problem} />{/if}
</section>

<style>
  section {
    gap: var(--s2);
  }

  .card {
    padding: var(--s2) var(--s2) var(--s2) var(--s3);
  }

  .grow {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s1);
  }

  span {
    margin-right: var(--s1);
    font-weight: 500;
  }
</style>
