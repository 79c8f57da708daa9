//! Writes a spec's documents one at a time, each a turn of the conversation, and puts each to the user.

use std::time::Duration;

use belay_protocol::{ApprovalMeta, CallMeta, SpecStep, SpecWork, SpecWorkflow, StopCause};
use belay_specs::{CONFIG, Document, Workflow};

use super::live::Claim;
use crate::entry::Prompt;
use crate::gate::Fence;
use crate::session::Driving;
use crate::{Answer, Approval, CallKind, CallView, Ending, Error, Result, Session, Turn, blocking};

const MOST_NAME_BYTES: usize = 100;
const QUEUE_GAP: Duration = Duration::from_millis(150);

enum Verdict {
    Approved,
    RunAll,
    Feedback(Box<Prompt>),
    Later,
}

impl Session {
    /// Gives a new spec a name that no other has.
    pub(super) async fn name_new_spec(self: &std::sync::Arc<Self>, work: SpecWork) -> Result<SpecWork> {
        if let SpecWork::Create { description: text, .. } | SpecWork::Write { feedback: Some(text), .. } = &work {
            Prompt::default().has_room_for(text)?;
        }
        let SpecWork::Create { description, workflow, name } = work else { return Ok(work) };
        if description.trim().is_empty() {
            return Err(Error::invalid("Describe the feature or the bug."));
        }
        let session = self.clone();
        blocking(move || {
            let project = session.project();
            let is_free = |name: &String| !project.home().join(name).exists();
            let name = match name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()) {
                Some(name) if name.len() > MOST_NAME_BYTES => {
                    return Err(Error::invalid(format!("A spec's name can have {MOST_NAME_BYTES} bytes at most.")));
                }
                Some(name) if !super::files::entries(&project.folder(&name)?).is_empty() => {
                    return Err(Error::invalid(format!("There is a spec {name} already. Choose another name.")));
                }
                Some(name) => Some(name),
                None => {
                    let stem = belay_specs::name_for(&description);
                    [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}"))).find(is_free)
                }
            };
            Ok(SpecWork::Create { description, workflow, name })
        })
        .await
    }
}

impl Turn {
    pub(super) async fn plan(&self, driving: &Driving, claim: &Claim, work: &SpecWork) -> Result<Ending> {
        let (workflow, mut place, mut prompt) = self.first_step(claim, work).await?;
        let order = workflow.documents();
        let at_once = workflow == Workflow::Quick && matches!(work, SpecWork::Create { .. });
        let mut work = work.clone();
        loop {
            let writes = if at_once { &order[..] } else { &order[place..=place] };
            prompt.attached += &brief(&claim.name, workflow, writes);
            prompt.spec = Some(work.clone());
            let ending = self.converse_within(driving, claim, prompt).await;
            self.write_config(claim, workflow).await?;
            if let Some(cause) = ending? {
                return Ok(Some(cause));
            }
            let written = self.written(claim).await;
            let missing = writes.iter().copied().find(|document| !written.contains(document));
            let (document, next) = (writes[writes.len() - 1], order.get(place + writes.len()).copied());
            if at_once && missing.is_none() {
                return Ok(None);
            }
            let answers = match next {
                _ if missing.is_some() => Vec::new(),
                Some(next) => vec![format!("Approve and {} {}", verb(next, &written).to_lowercase(), next.file())],
                None => vec!["Approve".to_owned(), "Approve and run all tasks".to_owned()],
            };
            prompt = match (self.review(claim, missing.unwrap_or(document), answers).await, next) {
                (Verdict::Feedback(feedback), _) => *feedback,
                (Verdict::Approved, Some(next)) => {
                    place += 1;
                    work = SpecWork::Write {
                        name: claim.name.clone(),
                        document: Some(next.file().into()),
                        feedback: None,
                    };
                    said(format!("{} is approved. {} {}.", document.file(), verb(next, &written), next.file()))
                }
                (Verdict::RunAll, _) => return self.run_tasks(driving, claim, &[], false).await,
                _ => return Ok(self.cancel.is_cancelled().then_some(StopCause::Cancelled)),
            };
        }
    }

    pub(super) async fn analyze(&self, driving: &Driving, claim: &Claim, work: &SpecWork) -> Result<Ending> {
        let name = &claim.name;
        let (file, text) =
            self.session.with_spec(name, |files| Ok((files.criteria().file(), files.text(files.criteria())?))).await?;
        let text = text.ok_or_else(|| Error::invalid(format!("The spec {name} has no requirements yet.")))?;
        let text = crate::wording::shortened(&text, self.most_result_bytes());
        let attached = format!("\n\n<{file}>\n{text}\n</{file}>\n\n{}", include_str!("briefs/analyze.md"));
        let prompt = said(format!("Analyse .kiro/specs/{name}/{file} for gaps and contradictions."));
        self.converse_within(driving, claim, Prompt { attached, spec: Some(work.clone()), ..prompt }).await
    }

    /// The workflow, the place in it to start from, and the first prompt.
    async fn first_step(&self, claim: &Claim, work: &SpecWork) -> Result<(Workflow, usize, Prompt)> {
        let name = &claim.name;
        let (document, feedback) = match work {
            SpecWork::Create { description, workflow, .. } => {
                let workflow = match workflow {
                    SpecWorkflow::RequirementsFirst => Workflow::RequirementsFirst,
                    SpecWorkflow::DesignFirst => Workflow::DesignFirst,
                    SpecWorkflow::Bugfix => Workflow::Bugfix,
                    SpecWorkflow::Quick => Workflow::Quick,
                };
                return Ok((workflow, 0, said(format!("New spec {name}: {}", description.trim()))));
            }
            SpecWork::Write { document, feedback, .. } => (document.as_deref(), feedback.as_deref()),
            _ => (None, None),
        };
        let workflow = self.session.with_spec(name, |files| Ok(files.workflow())).await?;
        let (order, written) = (workflow.documents(), self.written(claim).await);
        let place = order.iter().position(|one| match document {
            Some(wanted) => Document::named(wanted) == Some(*one),
            None => !written.contains(one),
        });
        let files = order.map(Document::file).join(", ");
        let place = place.ok_or_else(|| Error::invalid(format!("Name the document to revise, one of: {files}.")))?;
        let feedback = feedback.map(|words| format!("\n\n{}", words.trim())).unwrap_or_default();
        let words = format!("{} {} of the spec {name}.{feedback}", verb(order[place], &written), order[place].file());
        Ok((workflow, place, said(words)))
    }

    async fn converse_within(&self, driving: &Driving, claim: &Claim, prompt: Prompt) -> Result<Ending> {
        *self.fence.lock() = Some(Fence::around_spec(&claim.folder));
        let ending = self.converse(driving, prompt).await;
        *self.fence.lock() = None;
        ending
    }

    async fn written(&self, claim: &Claim) -> Vec<Document> {
        let present = |files: &super::files::Files<'_>| {
            Ok(Document::ALL.into_iter().filter(|document| files.path(*document).is_some()).collect())
        };
        self.session.with_spec(&claim.name, present).await.unwrap_or_default()
    }

    /// Beside the first document, so that a spec that never began leaves nothing behind.
    async fn write_config(&self, claim: &Claim, workflow: Workflow) -> Result<()> {
        let (session, name, label) = (self.session.clone(), claim.name.clone(), self.session.label(None, None));
        if self.written(claim).await.len() != if workflow == Workflow::Quick { 3 } else { 1 } {
            return Ok(());
        }
        blocking(move || {
            let files = session.project().spec(&name)?;
            let path = files.folder.join(CONFIG);
            if !files.has_config() && belay_permissions::resolve(&path).is_ok_and(|real| real == path) {
                let (folder, config) = (session.folder()?, workflow.config(&crate::new_id()));
                session.approved(|| folder.write(session.id(), &label, &path, None, Some(config.as_bytes())))?;
                session.announce_changes();
            }
            Ok(())
        })
        .await
    }

    /// With no `answers`, the document is missing. A message sent meanwhile is feedback too.
    async fn review(&self, claim: &Claim, document: Document, answers: Vec<String>) -> Verdict {
        let (name, file) = (&claim.name, document.file());
        let (title, reason) = if answers.is_empty() {
            (format!("{file} was not written"), "Tell the agent what it needs, or leave it for now.".to_owned())
        } else {
            let reason = format!("Read .kiro/specs/{name}/{file}, then approve it or say what should change.");
            (format!("{file} is ready"), reason)
        };
        let meta = CallMeta {
            tool: "spec_review".to_owned(),
            subject: file.to_owned(),
            spec: Some(SpecStep { name: name.clone(), task: None }),
            ..CallMeta::default()
        };
        let view = CallView {
            path: Some(claim.folder.join(file)),
            output: Some(format!("{reason} After skipping, `/spec write {name} {file} FEEDBACK` revises it.")),
            ..CallView::new(title, CallKind::Other, meta)
        };
        let approval =
            Approval { view, meta: ApprovalMeta { reason, question: true, ..ApprovalMeta::default() }, answers };
        let message = async {
            loop {
                match self.session.dequeue(false) {
                    Some(queued) => return queued.prompt,
                    None => tokio::time::sleep(QUEUE_GAP).await,
                }
            }
        };
        tokio::select! {
            biased;
            prompt = message => Verdict::Feedback(Box::new(prompt)),
            answer = self.session.ask(&approval, &self.cancel) => match answer {
                Answer::Chose(0) => Verdict::Approved,
                Answer::Chose(_) => Verdict::RunAll,
                Answer::Decided { details, .. } => {
                    details.note.map_or(Verdict::Later, |note| Verdict::Feedback(Box::new(said(note))))
                }
                Answer::Unanswered | Answer::Cancelled => Verdict::Later,
            },
        }
    }
}

fn said(text: String) -> Prompt {
    Prompt { text, ..Prompt::default() }
}

fn verb(document: Document, written: &[Document]) -> &'static str {
    if written.contains(&document) { "Update" } else { "Write" }
}

fn brief(name: &str, workflow: Workflow, documents: &[Document]) -> String {
    let form = |document: &Document| match document {
        Document::Requirements => include_str!("briefs/requirements.md"),
        Document::Bugfix => include_str!("briefs/bugfix.md"),
        Document::Design => include_str!("briefs/design.md"),
        Document::Tasks => include_str!("briefs/tasks.md"),
    };
    format!(
        "\n\n<belay>\nYou are planning the spec in .kiro/specs/{name}/, whose documents come in this order: {}.\n{}\n{}</belay>",
        workflow.documents().map(Document::file).join(", "),
        include_str!("briefs/planning.md"),
        documents.iter().map(form).collect::<Vec<_>>().join("\n"),
    )
}
