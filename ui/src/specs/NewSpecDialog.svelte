<!-- Takes the description that a spec starts from. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Segments from "../parts/Segments.svelte";
  import type { SpecWorkflow } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { start } from "./actions";

  const props: { session: Session } = $props();
  const app = useApp();

  const WORKFLOWS: [SpecWorkflow, string][] = [
    ["requirementsFirst", "Feature"],
    ["bugfix", "Bug"],
    ["designFirst", "Design first"],
    ["quick", "Quick"],
  ];
  const ABOUT: Record<SpecWorkflow, string> = {
    requirementsFirst: "Requirements, then a design, then tasks. You approve each.",
    bugfix: "What goes wrong and what must stay, then a design, then tasks. You approve each.",
    designFirst: "A design, then the requirements that follow from it, then tasks. You approve each.",
    quick: "Requirements, design and tasks in one go, for you to read afterwards.",
  };

  let workflow = $state<SpecWorkflow>("requirementsFirst");
  let description = $state("");
  let name = $state("");
  let sent = $state(false);
  let problem = $state<string | null>(null);
  const ready = $derived(props.session.canSend && !sent && description.trim() !== "");

  // The dialog keeps the description until the session has it.
  $effect(() => {
    if (sent && props.session.busy) app.dialog = null;
  });

  async function create(): Promise<void> {
    const [session, dialog] = [props.session, app.dialog];
    [sent, problem] = [true, null];
    const began = await start(app, session, { kind: "create", description, workflow, name: name.trim() || null });
    if (app.dialog !== dialog) {
      if (!began) session.draft.offer(`/spec new ${description}`);
    } else if (began) {
      app.dialog = null;
    } else {
      [sent, problem, session.notice] = [false, session.notice?.message ?? null, null];
    }
  }

  function pressed(event: KeyboardEvent): void {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && ready) void create();
  }
</script>

<Dialog title="New spec" summary="While it plans, the agent can write only in the spec’s own folder." size="medium">
  <div class="row">
    <Segments label="Kind" options={WORKFLOWS} value={workflow} onchange={(next: SpecWorkflow) => (workflow = next)} />
  </div>
  <p class="detail">{ABOUT[workflow]}</p>
  <label class="labelled">
    {workflow === "bugfix" ? "What goes wrong?" : "What should it do?"}
    <textarea
      class="field"
      rows="6"
      bind:value={description}
      onkeydown={pressed}
      {@attach (field: HTMLElement) => void requestAnimationFrame(() => field.focus())}></textarea>
  </label>
  <label class="labelled">
    Name
    <input class="field" placeholder="Made from the description" spellcheck="false" bind:value={name} />
  </label>
  {#if problem}<Banner message={problem} />{/if}
  {#if props.session.busy && !sent}
    <Banner tone="plain" message="This session is working. Wait for it, or start a new session." />
  {/if}
  {#snippet footer()}
    <button class="button large" onclick={() => (app.dialog = null)}>Cancel</button>
    <button class="button large primary" disabled={!ready} onclick={create}>Start planning</button>
  {/snippet}
</Dialog>
