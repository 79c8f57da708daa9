//! A long conversation, read a page at a time. Entries are named by their number in the journal, which grows with time.

use crate::*;

methods! {
    ReadPage = "_belay/history/page": PageRef => Page;
    /// One entry that a page or a replay abridged, whole.
    ReadEntry = "_belay/history/entry": EntryRef => Page;
    /// Searches all that the timeline shows, in any letter case.
    FindInSession = "_belay/history/find": FindRequest => Found;
}

wire! {
    /// `_meta.belay` of `session/new` and `session/load`.
    #[derive(Copy, Default)]
    #[serde(default)]
    pub struct OpenMeta {
        /// From now on, each replay to this client is of the newest page only. It must take events.
        pub paged: bool,
    }

    #[ts(optional_fields)]
    pub struct PageRef {
        pub session_id: String,
        /// The page ends before this entry, which is a page's `first` or a checkpoint.
        pub before: i64,
        /// The page holds this entry. Without it, the page reaches right up to `before`.
        pub holding: Option<i64>,
    }

    pub struct EntryRef {
        pub session_id: String,
        pub entry: i64,
    }

    /// Where a page begins. No call is cut from its reply, nor a subagent's from the call that started it.
    #[derive(Copy, Default)]
    pub struct PageStart {
        /// Its first entry, or 0 if there is nothing before it.
        pub first: i64,
        /// How many checkpoints come before it.
        pub turns: usize,
    }

    pub struct Page {
        pub start: PageStart,
        /// The first entry after it.
        pub next: i64,
        /// ACP's session updates and Belay's events, as a replay would send them.
        #[ts(type = "unknown[]")]
        pub news: Vec<serde_json::Value>,
    }

    pub struct FindRequest {
        pub session_id: String,
        pub query: String,
    }

    pub struct Found {
        /// Oldest first.
        pub hits: Vec<Occurrences>,
    }

    pub struct Occurrences {
        pub entry: i64,
        /// How often the words are in it.
        pub count: usize,
    }
}
