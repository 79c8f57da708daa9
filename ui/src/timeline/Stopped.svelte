<!-- A turn that ended without a finished answer. -->
<script lang="ts">
  import Banner from "../parts/Banner.svelte";
  import type { StopCause } from "../protocol/generated";
  import type { Session } from "../state/session.svelte";

  interface Props {
    session: Session;
    cause: StopCause;
    message: string;
    last: boolean;
  }

  const { session, cause, message, last }: Props = $props();
  const TONES = {
    cancelled: "plain",
    interrupted: "warn",
    failed: "bad",
    outputLimit: "warn",
    requestLimit: "warn",
    looping: "warn",
    refused: "warn",
  } as const;
</script>

<Banner tone={TONES[cause]} icon={cause === "cancelled" ? "stop" : "alert"} {message} silent>
  {#if last && session.canSend && cause !== "refused"}
    <button class="button" onclick={() => session.send({ text: "Continue.", attachments: [] })}>Continue</button>
  {/if}
</Banner>
