<!-- Facts about a session, beside its timeline. -->
<script lang="ts">
  import ChangesSection from "../changes/ChangesSection.svelte";
  import type { Session } from "../state/session.svelte";
  import ContextSection from "./ContextSection.svelte";

  const { session }: { session: Session } = $props();
</script>

<aside aria-label="Session">
  <h2>Session</h2>
  <div class="sections">
    <ContextSection usage={session.usage} />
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
