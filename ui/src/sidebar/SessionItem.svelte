<!-- A session in the list, with its status and its menu. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import { useApp } from "../state/context";
  import { age, baseName } from "../text/format";
  import ActionMenu from "./ActionMenu.svelte";
  import { sessionActions } from "./actions";
  import { isBusy, nameOf, type Listed } from "./projects";

  const { session, depth, now }: { session: Listed; depth: number; now: number } = $props();
  const app = useApp();
  const DEEPEST = 3;

  const name = $derived(nameOf(session));
  const current = $derived(session.id === app.current?.id);
  const progress = $derived(isBusy(session) ? app.sessions.get(session.id)?.progress : null);
  let more = $state<HTMLElement>();
  let menuAt = $state.raw<{ x: number; y: number } | null>(null);

  function toggleMenu({ currentTarget }: { currentTarget: HTMLElement }): void {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    menuAt = menuAt ? null : { x: left, y: bottom };
  }

  function contextMenu(event: MouseEvent): void {
    event.preventDefault();
    menuAt = { x: event.clientX, y: event.clientY };
  }
</script>

<li class={{ current, active: menuAt }}>
  <button
    class="open row"
    style:--depth={Math.min(depth, DEEPEST)}
    aria-current={current ? "page" : undefined}
    title={session.project ? `${name} · ${baseName(session.project)}` : name}
    onclick={() => app.open(session.id)}
    oncontextmenu={contextMenu}
  >
    <span class="sign {session.status}">
      {#if depth > 0}<Icon name="branch" size={13} /><span class="unseen">Branch:</span>
      {:else if session.status !== "idle"}<span class="dot"></span>
      {:else if session.worktree}<Icon name="tree" size={13} /><span class="unseen">Worktree:</span>{/if}
    </span>
    <span class={["grow clip", { soft: !session.title }]}>{name}</span>
    <span class="state figure">
      {#if session.status === "needsYou"}<span class="pill tone-warn">Needs you</span>
      {:else if session.status === "failed"}<span class="pill tone-bad">Failed</span>
      {:else if progress}<span class="detail">{progress.done} of {progress.total}</span>
      {:else}<span class="detail">{isBusy(session) ? "Working" : age(session.updatedAt, now)}</span>{/if}
    </span>
  </button>
  <button
    class="more button quiet square"
    aria-label="Actions for {name}"
    aria-haspopup="menu"
    aria-expanded={!!menuAt}
    title="Actions"
    bind:this={more}
    onclick={toggleMenu}
  >
    <Icon name="more" />
  </button>
  {#if menuAt}
    <ActionMenu
      label={name}
      actions={sessionActions(app, session)}
      at={menuAt}
      opener={more}
      onclose={() => (menuAt = null)}
    />
  {/if}
</li>

<style>
  li {
    position: relative;
    margin-top: 1px;
    border-radius: var(--radius);
  }

  li:hover,
  li.active {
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

  .more {
    position: absolute;
    top: var(--s0);
    right: var(--s0);
    opacity: 0;
  }

  li:is(:hover, .active) .more,
  .more:focus-visible {
    opacity: 1;
  }

  li:is(:hover, .active, :has(.more:focus-visible)) .state {
    opacity: 0;
  }

  @media (hover: none) {
    .more {
      opacity: 1;
    }

    .open {
      padding-right: var(--s8);
    }
  }
</style>
