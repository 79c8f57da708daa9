// Opens a review.

import type { App } from "../state/app.svelte";
import type { Review } from "../state/dialogs";
import type { Session } from "../state/session.svelte";

/** Of the whole session, unless `review` says otherwise. */
export function openReview(app: App, session: Session, review: Partial<Review> = {}): void {
  app.dialog = { kind: "review", session, review: { title: "", over: {}, ...review } };
}
