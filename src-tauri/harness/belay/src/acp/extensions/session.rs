//! Steering, jobs and the rest of a live session.

use belay_protocol::*;

super::routes! {
    link:
    ListJobs(wanted) => JobList { jobs: link.session(&wanted.session_id)?.job_list() },
    ReadJob(job) => JobOutput { text: link.session(&job.session_id)?.job_output(job.job_id)? },
    StopJob(job) => {
        let session = link.session(&job.session_id)?;
        session.stop_job(job.job_id).await?;
        JobList { jobs: session.job_list() }
    },
    FindFiles(wanted) => FileMatches { paths: link.session(&wanted.session_id)?.find_files(wanted.query).await? },
    SteerSession(steer) => {
        let message_id = link.session(&steer.session_id)?.steer(steer).await?;
        Steered { queued: message_id.is_some(), message_id }
    },
    ClearSteering(wanted) => SteeringCleared { cleared: true, message_ids: link.session(&wanted.session_id)?.clear_queue() },
    EditQueue(edit) => link.session(&edit.session_id)?.edit_queue(edit).map(|()| Empty {})?,
    CompactSession(wanted) => {
        link.session(&wanted.session_id)?.compact(link.peer.clone()).await?;
        Compacted { success: true }
    },
}
