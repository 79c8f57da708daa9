<!-- In autopilot with no sandbox: why commands still ask, and the rules that would let the usual ones run. -->
<script lang="ts">
  import { allowToolchain } from "../approval/toolchains";
  import Banner from "../parts/Banner.svelte";
  import { call } from "../protocol/client";
  import type { Permissions, Toolchain } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  let permissions = $state.raw<Permissions | null>(null);
  // There is a sandbox only while checkpoints cover the folder.
  const coverage = $derived(session.coverage?.state);
  const why = $derived(permissions?.noSandbox);

  function adopt(answer: Promise<Permissions>): void {
    answer.then(
      (answered) => (permissions = answered),
      (error: unknown) => session.report(error),
    );
  }

  // Settings and approvals change the rules too.
  $effect(() => {
    if (coverage === "capturing" || app.dialog || session.status === "needsYou") return;
    adopt(call(app.host, "_belay/permissions/get", { sessionId: session.id }));
  });

  function allow(toolchain: Toolchain): void {
    adopt(allowToolchain(app.host, session.id, toolchain));
  }
</script>

{#if why && why !== session.noSandboxRead && session.status !== "needsYou"}
  <section class="stack" aria-label="No sandbox">
    <Banner
      tone="plain"
      icon="shield"
      message="Autopilot still asks before commands here. {why}"
      ondismiss={() => (session.noSandboxRead = why)}
    />
    {#each permissions?.toolchains ?? [] as toolchain (toolchain.name)}
      <div class="row">
        <code class="detail grow">{toolchain.patterns.join(", ")}</code>
        <button class="button" onclick={() => allow(toolchain)}>Allow these {toolchain.name} commands</button>
      </div>
    {/each}
  </section>
{/if}

<style>
  section {
    flex: none;
    gap: 0;
    max-height: 30vh;
    overflow: auto;
    border-radius: var(--radius-card);
    background: var(--quote);
  }

  div {
    padding: 0 var(--s2) var(--s2) calc(var(--s8) + var(--s0));
  }
</style>
