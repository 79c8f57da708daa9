<!-- Ready-made sets of allow rules, each on or off in each scope. -->
<script lang="ts">
  import Banner from "../../parts/Banner.svelte";
  import type { Preset, RuleScope } from "../../protocol/generated";
  import { Task } from "../../state/task.svelte";
  import { SCOPES } from "../../text/rules";
  import { takeFocus } from "../focus";
  import type { Policy } from "./policy.svelte";

  const { policy, presets }: { policy: Policy; presets: Preset[] } = $props();
  const task = new Task();
  const EVERYTHING = "allow-all";
  const WARNING =
    "The agent will run any command and change files anywhere without asking, outside the sandbox. Not all of that can be taken back.";

  /** The box that was last clicked, and whether it waits for the user's word. */
  let last = $state.raw<{ id: string; scope: RuleScope; asking: boolean } | null>(null);

  /** A box shows what the harness has saved, not what was clicked. */
  async function choose(id: string, scope: RuleScope, on: boolean, sure: boolean): Promise<void> {
    last = { id, scope, asking: on && id === EVERYTHING && !sure };
    task.problem = null;
    if (!last.asking) await task.run(() => policy.choosePreset(id, scope, on));
  }

  function clicked(event: MouseEvent, { id, onIn }: Preset, scope: RuleScope): void {
    event.preventDefault();
    void choose(id, scope, !onIn.includes(scope), false);
  }
</script>

<section class="card" aria-label="Presets">
  <table>
    <thead>
      <tr>
        <th><h3>Presets</h3></th>
        {#each SCOPES as [scope, label] (scope)}<th class="detail scope">{label}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each presets as preset (preset.id)}
        <tr class="preset">
          <th scope="row">
            <code>{preset.id}</code>
            <p class="detail">{preset.description}</p>
          </th>
          {#each SCOPES as [scope, label] (scope)}
            <td class="scope">
              <label class="detail">
                <input
                  type="checkbox"
                  aria-label="{preset.id}: {label}"
                  checked={preset.onIn.includes(scope)}
                  onclick={(event) => clicked(event, preset, scope)}
                />
                <span>{label}</span>
              </label>
            </td>
          {/each}
        </tr>
        {#if last?.id === preset.id && (last.asking || task.problem)}
          {const { id, scope } = $derived(last)}
          <tr>
            <td colspan={SCOPES.length + 1}>
              {#if task.problem}
                <Banner message={task.problem} />
              {:else}
                <Banner tone="warn" message={WARNING}>
                  <button class="button" onclick={() => (last = null)} {@attach takeFocus}>Cancel</button>
                  <button class="button danger" onclick={() => choose(id, scope, true, true)}>Allow everything</button>
                </Banner>
              {/if}
            </td>
          </tr>
        {/if}
      {/each}
    </tbody>
  </table>
</section>

<style>
  section {
    flex: none;
  }

  table {
    width: 100%;
    border-collapse: collapse;
  }

  thead {
    background: var(--tint);
  }

  .preset {
    border-top: var(--border);
  }

  th,
  td {
    padding: var(--s2) var(--s3);
    font-weight: 400;
    text-align: start;
  }

  .scope {
    width: 0;
    padding-inline: var(--s2);
    text-align: center;
    white-space: nowrap;
  }

  input {
    vertical-align: middle;
  }

  label span {
    display: none;
  }

  /* Three columns would leave the description a word's width, so the boxes go under it. */
  @container (width < 480px) {
    tr {
      display: flex;
      flex-wrap: wrap;
      padding-inline: var(--s3);
      column-gap: var(--s3);
    }

    th,
    td {
      width: 100%;
      padding-inline: 0;
    }

    th.scope {
      display: none;
    }

    td.scope {
      width: auto;
      padding: 0 0 var(--s2);
    }

    label {
      display: flex;
      align-items: center;
      gap: var(--s1);
      min-height: var(--s6);
    }

    label span {
      display: inline;
    }
  }
</style>
