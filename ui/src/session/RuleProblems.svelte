<!-- The rules and ignore files that cannot be read. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import { call } from "../protocol/client";
  import { useApp } from "../state/context";
  import type { Session } from "../state/session.svelte";

  const { session }: { session: Session } = $props();
  const app = useApp();
  const problems = $derived(session.ruleProblems.map((problem) => problem.replace(`${session.folder}/`, "")));

  function check(): void {
    call(app.host, "_belay/permissions/get", { sessionId: session.id }).then(
      (permissions) => (session.ruleProblems = permissions.problems),
      (error: unknown) => session.report(error),
    );
  }
</script>

<!-- The user fixes the file in another program, and comes back. -->
<svelte:window onfocus={check} />

<Banner icon="shield" message={["A rules or ignore file needs fixing.", ...problems].join("\n")}>
  <button class="button" onclick={check}>Check again</button>
</Banner>
