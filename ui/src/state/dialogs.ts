// The modal dialogs, each with what it is about. At most one is open.

import type { ChangeRef, RemoteHost, RestoreRequest } from "../protocol/generated";
import type { LibraryDialog } from "../sidebar/actions";
import type { Checkpoint } from "../timeline/rows";
import type { Session } from "./session.svelte";

/** What a restore takes back. */
export type Target = Pick<RestoreRequest, "checkpointId" | "scope" | "restoreId" | "path" | "hunk" | "toolCallId">;

export interface Review {
  title: string;
  /** One call or one turn; with neither, the session. */
  over: Pick<ChangeRef, "checkpointId" | "toolCallId">;
  first?: string;
}

export type SettingsSection = "models" | "permissions" | "desktop" | "general" | "phone";

export type SetupChange =
  | { kind: "addServer"; session: Session }
  | { kind: "addPower"; session: Session }
  | { kind: "removePower"; session: Session; name: string };

export type CloudChange =
  /** An empty `host` is the harness itself. */
  | { kind: "cloudSession"; host?: string }
  | { kind: "addHost"; known?: RemoteHost }
  | { kind: "removeHost"; host: RemoteHost };

export type OpenDialog =
  | CloudChange
  | SetupChange
  /** `explain` fills the Permissions section's box with a command or a path. */
  | { kind: "settings"; section?: SettingsSection; explain?: string }
  | { kind: "palette" }
  | LibraryDialog
  | { kind: "search" }
  | { kind: "newSpec"; session: Session }
  /** `line` is the place in the document to show. */
  | { kind: "spec"; session: Session; name: string; file: string; line?: number }
  | { kind: "checkpoints"; session: Session }
  | { kind: "restore"; session: Session; target: Target }
  | { kind: "rewind"; session: Session; checkpoint: Checkpoint }
  | { kind: "review"; session: Session; review: Review };
