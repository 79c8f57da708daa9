<!-- A session in the list, with its status. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { age } from "../text/format";

  const { session, depth, now }: { session: Session; depth: number; now: number } = $props();
  const app = useApp();
  const DEEPEST = 3;
</script>

<li class={{ current: session === app.current }}>
  <button
    class="open row"
    style:--depth={Math.min(depth, DEEPEST)}
    aria-current={session === app.current ? "page" : undefined}
    title={session.name}
    onclick={() => app.show(session)}
  >
    <span class="sign {session.status}">
      {#if depth > 0}<Icon name="branch" size={13} /><span class="unseen">Branch:</span>
      {:else if session.status !== "idle"}<span class="dot"></span>{/if}
    </span>
    <span class={["grow clip", { soft: !session.title }]}>{session.name}</span>
    <span class="state figure">
      {#if session.status === "needsYou"}<span class="pill tone-warn">Needs you</span>
      {:else if session.status === "failed"}<span class="pill tone-bad">Failed</span>
      {:else}<span class="detail">{session.busy ? "Working" : age(session.updatedAt, now)}</span>{/if}
    </span>
  </button>
  <button
    class="delete button quiet square"
    aria-label="Delete {session.name}"
    title="Delete"
    onclick={() => (app.dialog = { kind: "delete", session })}
  >
    <Icon name="trash" size={13} />
  </button>
</li>

<style>
  li {
    position: relative;
    margin-top: 1px;
    border-radius: var(--radius);
  }

  li:hover {
    background: var(--hover);
  }

  li.current {
    background: var(--selected);
  }

  .open {
    width: 100%;
    height: var(--control-large);
    padding: 0 var(--s2) 0 calc(var(--s2) + var(--depth) * var(--s4));
    border-radius: var(--radius);
  }

  .sign {
    display: grid;
    flex: none;
    place-content: center;
    width: calc(var(--s3) + var(--s0));
    color: var(--text-faint);
  }

  .working {
    color: var(--good);
  }

  .needsYou {
    color: var(--accent);
  }

  .failed {
    color: var(--bad);
  }

  .dot {
    width: var(--s2);
    height: var(--s2);
    border-radius: 50%;
    background: currentColor;
  }

  .state {
    display: flex;
    justify-content: flex-end;
    min-width: var(--s5);
  }

  .delete {
    position: absolute;
    top: var(--s0);
    right: var(--s0);
    opacity: 0;
  }

  li:hover .delete,
  .delete:focus-visible {
    opacity: 1;
  }

  li:hover .state,
  li:has(.delete:focus-visible) .state {
    opacity: 0;
  }
</style>
