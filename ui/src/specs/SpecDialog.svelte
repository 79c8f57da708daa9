<!-- A spec's documents to read, with the ways to approve or change each. -->
<script lang="ts">
  import { untrack } from "svelte";
  import Dialog from "../parts/Dialog.svelte";
  import Placeholder from "../parts/Placeholder.svelte";
  import Segments from "../parts/Segments.svelte";
  import { call, metaOf } from "../protocol/client";
  import type { CallMeta, SpecWork } from "../protocol/generated";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";
  import { start } from "./actions";
  import DocumentView from "./DocumentView.svelte";
  import FeedbackForm from "./FeedbackForm.svelte";
  import PhaseAnswers from "./PhaseAnswers.svelte";
  import { documentName } from "./tree";
  import { watched } from "./watched.svelte";

  const { session, name, first, line }: { session: Session; name: string; first: string; line?: number } = $props();
  const app = useApp();

  let file = $state(untrack(() => first));
  const summary = watched(
    app.host,
    () => session,
    () => name,
    async () => (await call(app.host, "_belay/spec/get", { sessionId: session.id, name })).summary,
  );
  const documents = $derived(summary.value?.documents ?? []);
  const path = $derived(documents.find((document) => document.file === file)?.path);
  const approval = $derived(
    app.approvals.find(({ sessionId, toolCall }) => {
      const meta = metaOf<CallMeta>(toolCall);
      return sessionId === session.id && meta?.spec?.name === name && meta.subject === file;
    }),
  );

  function close(): void {
    app.dialog = null;
  }

  async function begin(work: SpecWork): Promise<void> {
    close();
    const began = await start(app, session, work);
    if (!began && work.kind === "write" && work.feedback) {
      session.draft.offer(`/spec write ${name} ${file} ${work.feedback}`);
    }
  }

  function write(feedback: string | null): void {
    void begin({ kind: "write", name, document: file, feedback });
  }

  function edit(at: string): void {
    app.host.openFile?.(at).catch((error: unknown) => session.report(error));
  }
</script>

<Dialog size="wide" title={name}>
  {#snippet controls()}
    {#if documents.length > 0}
      <Segments
        label="Document"
        options={documents.map((document): [string, string] => [document.file, documentName(document.file)])}
        value={file}
        onchange={(next: string) => (file = next)}
      />
    {/if}
  {/snippet}

  <div class="page">
    {#if summary.problem}
      <Placeholder state="failed" message={summary.problem} />
    {:else if path === null}
      <Placeholder message="{file} is not written yet.">
        <button class="button" disabled={!session.canSend} onclick={() => write(null)}>Write it</button>
      </Placeholder>
    {:else}
      {#key file}<DocumentView {session} {name} {file} line={file === first ? line : undefined} />{/key}
    {/if}
  </div>

  {#if path}
    <div class="actions row">
      {#if app.host.openFile !== undefined}<button class="button large quiet" onclick={() => edit(path)}>
          Open in editor
        </button>{/if}
      {#if approval}
        <PhaseAnswers {approval} armed onanswer={close} />
      {:else}
        {#if file === "requirements.md" || file === "bugfix.md"}
          <button class="button large" disabled={!session.canSend} onclick={() => begin({ kind: "analyze", name })}>
            Look for gaps
          </button>
        {/if}
        <FeedbackForm disabled={!session.canSend} onsend={write} />
      {/if}
    </div>
  {/if}
</Dialog>

<style>
  .page {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    border-top: var(--border);
  }

  .actions {
    flex: none;
    flex-wrap: wrap;
    padding: var(--s3) var(--s5);
    border-top: var(--border);
  }
</style>
