<!-- Facts about a session, beside its timeline. -->
<script lang="ts">
  import ChangesSection from "../changes/ChangesSection.svelte";
  import type { Session } from "../state/session.svelte";
  import ContextSection from "./ContextSection.svelte";
  import SpendSection from "./SpendSection.svelte";

  const { session }: { session: Session } = $props();
  const spend = $derived(session.usage?.parts?.spend);
</script>

<aside aria-label="Session">
  <h2>Session</h2>
  <div class="sections">
    <ContextSection {session} />
    {#if spend && spend.input > 0}<SpendSection {spend} />{/if}
    {#if session.plan.length > 0}
      {#await import("./PlanSection.svelte") then { default: PlanSection }}<PlanSection steps={session.plan} />{/await}
    {/if}
    {#if session.effects.jobs.length > 0}
      {#await import("./JobsSection.svelte") then { default: JobsSection }}<JobsSection
          effects={session.effects}
        />{/await}
    {/if}
    <ChangesSection {session} />
  </div>
</aside>

<style>
  aside {
    display: flex;
    flex: none;
    flex-direction: column;
    width: var(--panel);
    border-left: var(--border);
  }

  h2 {
    flex: none;
    height: var(--bar);
    padding: 0 var(--s4);
    border-bottom: var(--border);
    line-height: var(--bar);
  }

  .sections {
    overflow: auto;
  }

  .sections > :global(section) {
    display: flex;
    flex-direction: column;
    gap: var(--s2);
    padding: var(--s4);
  }

  .sections > :global(section + section) {
    border-top: var(--border);
  }
</style>
