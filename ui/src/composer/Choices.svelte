<!-- The menus for mode, agent, model and effort. -->
<script lang="ts">
  import Icon from "../parts/Icon.svelte";
  import Menu from "../parts/Menu.svelte";
  import { useApp } from "../state/context";
  import type { OptionId } from "../state/options";
  import type { Session } from "../state/session.svelte";

  const { session, onchosen }: { session: Session; onchosen: () => void } = $props();
  const app = useApp();
  const { mode, agent, model, effort } = $derived(session.options);

  function choose(id: OptionId, value: string): void {
    onchosen();
    void session.choose(id, value);
  }

  function openSettings(): void {
    app.dialog = { kind: "settings", section: "models" };
  }
</script>

{#if mode}
  <Menu option={mode} accent={mode.current !== "supervised"} onchoose={(value: string) => choose("mode", value)} />
{/if}
{#if agent}<Menu option={agent} shrinks onchoose={(value: string) => choose("agent", value)} />{/if}
{#if model}
  <Menu
    option={model}
    shrinks
    onchoose={(value: string) => choose("model", value)}
    more={{ label: "Set up models…", onclick: openSettings }}
  />
{:else if session.link === "open"}
  <button class="button" onclick={openSettings}><Icon name="model" />Connect a model</button>
{/if}
{#if effort}<Menu option={effort} onchoose={(value: string) => choose("effort", value)} />{/if}
