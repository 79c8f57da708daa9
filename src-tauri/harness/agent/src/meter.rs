//! How full the context window is: the provider's last count, plus an estimate of what has changed since.

use belay_models::{Message, ToolDefinition};
use belay_protocol::UsageMeta;

pub const USUAL_BYTES_PER_TOKEN: f64 = 4.0;
/// Minified code and most scripts other than Latin are this dense. Anything less is a miscount.
const LEAST_BYTES_PER_TOKEN: f64 = 1.5;

#[derive(Default)]
pub struct Meter {
    instructions: u64,
    steering: u64,
    mcp_tools: u64,
    conversation: u64,
    tool_results: u64,
    /// The provider's last count, and the bytes that it stood for.
    counted: Option<(u64, u64)>,
    /// What the last count said of this conversation's text. It outlasts a compaction.
    bytes_per_token: Option<f64>,
    doubted: bool,
}

impl Meter {
    pub fn read(&self) -> (u64, UsageMeta) {
        let total = self.total();
        let (tokens, bytes) = self.counted.unwrap_or_default();
        let used = tokens.saturating_add(self.tokens(total - bytes));
        let share = |part: u64| (u128::from(part) * u128::from(used) / u128::from(total.max(1))) as u64;
        let [instructions, steering, mcp_tools, tool_results] =
            [self.instructions, self.steering, self.mcp_tools, self.tool_results].map(share);
        let conversation = used - instructions - steering - mcp_tools - tool_results;
        let estimated = (self.counted.is_none() || self.doubted) && used > 0;
        (
            used,
            UsageMeta {
                estimated,
                instructions,
                steering,
                mcp_tools,
                conversation,
                tool_results,
                ..UsageMeta::default()
            },
        )
    }

    pub fn tokens(&self, bytes: u64) -> u64 {
        (bytes as f64 / self.bytes_per_token.unwrap_or(USUAL_BYTES_PER_TOKEN)) as u64
    }

    pub fn bytes(&self, tokens: u64) -> usize {
        (tokens as f64 * self.bytes_per_token.unwrap_or(USUAL_BYTES_PER_TOKEN)) as usize
    }

    /// The tokens that no compaction can free.
    pub fn fixed(&self) -> u64 {
        self.tokens(self.instructions + self.steering + self.mcp_tools)
    }

    pub fn add(&mut self, message: &Message) {
        let part =
            if let Message::ToolResult { .. } = message { &mut self.tool_results } else { &mut self.conversation };
        *part += size(message) as u64;
    }

    /// Takes the provider's count of all that has been added, if it gave one.
    pub fn count(&mut self, tokens: Option<u64>) {
        self.doubted = tokens.is_none();
        if let Some(tokens) = tokens {
            self.counted = Some((tokens, self.total()));
            let density = self.total() as f64 / tokens.max(1) as f64;
            self.bytes_per_token = Some(density.clamp(LEAST_BYTES_PER_TOKEN, USUAL_BYTES_PER_TOKEN));
        }
    }

    /// The count is an estimate until the next one.
    pub fn doubt(&mut self) {
        self.doubted = true;
    }

    pub fn restart(&mut self, instructions: &str, tools: &[ToolDefinition], steering: &str, messages: &[Message]) {
        *self = Self {
            instructions: instructions.len() as u64,
            steering: steering.len() as u64,
            bytes_per_token: self.bytes_per_token,
            ..Self::default()
        };
        for tool in tools {
            let part = if tool.name.starts_with(crate::mcp::DISPATCHER) {
                &mut self.mcp_tools
            } else {
                &mut self.instructions
            };
            *part += (tool.name.len() + tool.description.len() + tool.schema.to_string().len()) as u64;
        }
        messages.iter().for_each(|message| self.add(message));
    }

    fn total(&self) -> u64 {
        self.instructions + self.steering + self.mcp_tools + self.conversation + self.tool_results
    }
}

/// In bytes of text. An image counts as the text that would cost the same.
pub fn size(message: &Message) -> usize {
    const FRAMING: usize = 32;
    FRAMING
        + match message {
            Message::User { text, images } => {
                text.len()
                    + images.iter().map(|image| (image.tokens() as f64 * USUAL_BYTES_PER_TOKEN) as usize).sum::<usize>()
            }
            Message::Assistant(reply) => {
                let calls: usize =
                    reply.calls.iter().map(|call| FRAMING + call.name.len() + call.arguments.len()).sum();
                reply.text.len() + reply.reasoning.len() + calls
            }
            Message::ToolResult { text, .. } => text.len(),
        }
}
