// Durations that scripts use, in milliseconds.

/** An approval ignores clicks for this long, so that one aimed at something else cannot answer it. */
export const APPROVAL_GUARD = 500;
/** What a long session needs only later waits this long, to stay out of the way of its first frame. */
export const AFTER_OPENING = 200;
/** How often a streaming answer is drawn while the user's attention is elsewhere. */
export const UNWATCHED_PACE = 100;
/** A gap between keys that still counts as typing. */
export const TYPING_PAUSE = 500;
export const FIND_DELAY = 150;
export const COPIED_FOR = 1500;
export const JOBS_POLL = 1500;
/** After this long, the window says that it is starting. */
export const SLOW_START = 600;
/** A connection that is back within this long gets no banner, which would move the page. */
export const BRIEF_OUTAGE = 900;
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
