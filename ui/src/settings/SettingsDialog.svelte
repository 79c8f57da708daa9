<!-- Settings: its sections, and the one on show. -->
<script lang="ts">
  import Dialog from "../parts/Dialog.svelte";
  import Icon from "../parts/Icon.svelte";
  import type { IconName } from "../parts/icons";
  import Placeholder from "../parts/Placeholder.svelte";
  import SharingSection from "../sharing/SharingSection.svelte";
  import { useApp } from "../state/context";
  import type { SettingsSection } from "../state/dialogs";
  import { stepped } from "../text/keys";
  import { keepFocus } from "./focus";
  import DesktopSection from "./DesktopSection.svelte";
  import GeneralSection from "./GeneralSection.svelte";
  import ModelsSection from "./models/ModelsSection.svelte";
  import PermissionsSection from "./permissions/PermissionsSection.svelte";

  const { first = "models", explain = "" }: { first?: SettingsSection; explain?: string } = $props();
  const app = useApp();
  const ALL: [SettingsSection, string, IconName, shown: () => boolean][] = [
    ["models", "Models", "model", () => true],
    ["permissions", "Permissions", "shield", () => app.host.offers("_belay/permissions/get")],
    ["desktop", "Desktop", "panel", () => app.host.desktop !== undefined],
    ["phone", "Phone", "globe", () => app.host.offers("_belay/sharing/get")],
    ["general", "General", "settings", () => true],
  ];
  const SECTIONS = $derived(ALL.filter(([, , , shown]) => shown()));

  let section = $derived(first);
  const tabs: HTMLButtonElement[] = $state([]);

  function pressed(event: KeyboardEvent, index: number): void {
    const next = stepped(event.key, index, SECTIONS.length);
    if (next === null) return;
    event.preventDefault();
    tabs[next]?.focus();
    tabs[next]?.click();
  }
</script>

<Dialog size="wide" title="Settings">
  <div class="settings" {@attach keepFocus}>
    <div role="tablist" aria-label="Sections" aria-orientation="vertical">
      {#each SECTIONS as [id, label, icon], index (id)}
        <button
          class="row"
          role="tab"
          aria-selected={id === section}
          tabindex={id === section ? 0 : -1}
          bind:this={tabs[index]}
          onclick={() => (section = id)}
          onkeydown={(event) => pressed(event, index)}
        >
          <Icon name={icon} />{label}
        </button>
      {/each}
    </div>
    {#key section}
      <div class="stack" role="tabpanel" aria-label={SECTIONS.find(([id]) => id === section)?.[1]}>
        {#if section === "general"}
          <GeneralSection />
        {:else if section === "desktop" && app.host.desktop}
          <DesktopSection desktop={app.host.desktop} />
        {:else if !app.settings || app.harness?.state !== "running"}
          <Placeholder message="This can be set once the agent is running." />
        {:else if section === "phone"}
          <SharingSection />
        {:else if section === "models"}
          <ModelsSection settings={app.settings} />
        {:else if !app.current}
          <Placeholder message="Rules depend on the project. Open a session to see and change them." />
        {:else if app.current.link === "open"}
          {#key app.current}<PermissionsSection session={app.current} {explain} />{/key}
        {:else if app.current.link === "failed"}
          <Placeholder state="failed" message={app.current.loadProblem} />
        {:else}
          <Placeholder state="waiting" message="Opening the session…" />
        {/if}
      </div>
    {/key}
  </div>
</Dialog>

<style>
  .settings {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / calc(var(--pane) / 2 + var(--s4)) minmax(0, 1fr);
    min-height: 0;
    border-top: var(--border);
  }

  [role="tablist"] {
    padding: var(--s2);
    border-right: var(--border);
    background: var(--sunken);
  }

  [role="tab"] {
    width: 100%;
    height: var(--control-large);
    padding: 0 var(--s3);
    border-radius: var(--radius);
    color: var(--text-soft);
  }

  [role="tab"]:hover {
    background: var(--hover);
  }

  [role="tab"][aria-selected="true"] {
    background: var(--selected);
    color: var(--text);
    font-weight: 500;
  }

  [role="tabpanel"] {
    position: relative;
    container-type: inline-size;
    gap: var(--s4);
    padding: var(--s5) var(--s6);
    overflow: hidden auto;
    scroll-padding: var(--s5);
    overflow-wrap: anywhere;
  }

  @media (width <= 640px) {
    .settings {
      grid-template: auto minmax(0, 1fr) / minmax(0, 1fr);
    }

    [role="tablist"] {
      display: flex;
      overflow: auto;
      border-right: 0;
      border-bottom: var(--border);
    }

    [role="tab"] {
      flex: none;
      width: auto;
    }

    [role="tabpanel"] {
      padding: var(--s4);
    }
  }
</style>
