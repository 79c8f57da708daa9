//! Chains of `&&`, `||` and `|`. The grammar nests them, and their redirections, otherwise than bash does.

use tree_sitter::Node;

use super::{Reader, UNUSUAL};
use crate::shell::{Flow, Folders};

const SIMPLE: &[&str] =
    &["command", "declaration_command", "unset_command", "test_command", "variable_assignment", "variable_assignments"];

#[derive(Default)]
struct Pipeline<'t> {
    /// Whether it follows `||`.
    after_failure: bool,
    negated: bool,
    stages: Vec<Stage<'t>>,
}

#[derive(Default)]
struct Stage<'t> {
    body: Option<Node<'t>>,
    redirections: Vec<Node<'t>>,
}

pub(super) fn is_statement(node: Node) -> bool {
    let kind = node.kind();
    SIMPLE.contains(&kind)
        || kind.ends_with("_statement")
        || matches!(kind, "list" | "pipeline" | "negated_command" | "subshell" | "function_definition")
}

impl Reader<'_> {
    /// `is_certain` says that its first command surely runs, and in the shell itself.
    pub(super) fn chain(&mut self, node: Node, folders: Folders, is_certain: bool) -> Flow {
        let mut flow = Flow::staying(&folders);
        for (index, pipeline) in self.pipelines(node).iter().enumerate() {
            flow = flow.then(!pipeline.after_failure, |folders| match &pipeline.stages[..] {
                [stage] if pipeline.negated => Flow::staying(&self.stage(stage, folders, false).either()),
                [stage] => self.stage(stage, folders, is_certain && index == 0),
                stages => {
                    for stage in stages {
                        self.stage(stage, folders.clone(), false);
                    }
                    Flow::staying(&folders)
                }
            });
        }
        flow
    }

    fn stage(&mut self, stage: &Stage, folders: Folders, is_certain: bool) -> Flow {
        if !self.script.admits(self.depth) {
            return Flow::staying(&folders);
        }
        let Some(body) = stage.body.filter(|body| !SIMPLE.contains(&body.kind())) else {
            return self.simple(stage.body.into_iter().chain(stage.redirections.iter().copied()), folders, is_certain);
        };
        if !self.redirect(stage.redirections.iter().copied(), &folders).is_empty() {
            self.doubt(body.byte_range(), UNUSUAL);
        }
        Flow::staying(&self.compound(body, folders))
    }

    fn pipelines<'t>(&mut self, node: Node<'t>) -> Vec<Pipeline<'t>> {
        let (mut pipelines, mut pipeline, mut stage) = (Vec::new(), Pipeline::default(), Stage::default());
        let mut nodes = vec![node];
        while let Some(node) = nodes.pop() {
            match node.kind() {
                "list" | "pipeline" => nodes.extend(self.children(node, true).into_iter().rev()),
                "redirected_statement" | "negated_command" => {
                    nodes.extend(self.children(node, false).into_iter().rev())
                }
                "!" => pipeline.negated = true,
                operator @ ("|" | "|&" | "&&" | "||") => {
                    pipeline.stages.push(std::mem::take(&mut stage));
                    if matches!(operator, "&&" | "||") {
                        let next = Pipeline { after_failure: operator == "||", ..Pipeline::default() };
                        pipelines.push(std::mem::replace(&mut pipeline, next));
                    }
                }
                "file_redirect" | "herestring_redirect" => stage.redirections.push(node),
                "heredoc_redirect" => {
                    stage.redirections.push(node);
                    // The rest of the line is inside it.
                    let rest: Vec<_> = node.children(&mut node.walk()).filter(|child| continues_line(*child)).collect();
                    nodes.extend(rest.into_iter().rev());
                }
                _ if stage.body.is_none() && stage.redirections.is_empty() => stage.body = Some(node),
                _ => {
                    self.doubt(node.byte_range(), UNUSUAL);
                    pipeline.stages.push(std::mem::replace(&mut stage, Stage { body: Some(node), ..Stage::default() }));
                }
            }
        }
        pipeline.stages.push(stage);
        pipelines.push(pipeline);
        pipelines
    }
}

pub(super) fn continues_line(node: Node) -> bool {
    is_statement(node) || matches!(node.kind(), "&&" | "||")
}
