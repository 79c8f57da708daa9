//! What a request costs, in US dollars.

use crate::Usage;

/// For a million tokens. A missing cache price is the input price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tariff {
    pub usual: Price,
    /// A prompt of more than this many tokens is charged wholly at another price.
    pub long: Option<(u64, Price)>,
}

impl Tariff {
    pub fn cost(&self, usage: Usage) -> f64 {
        let price = self.long.filter(|(tokens, _)| usage.input > *tokens).map_or(self.usual, |(_, price)| price);
        let parts = [
            (usage.input.saturating_sub(usage.cached).saturating_sub(usage.cache_written), price.input),
            (usage.cached, price.cache_read.unwrap_or(price.input)),
            (usage.cache_written, price.cache_write.unwrap_or(price.input)),
            (usage.output, price.output),
        ];
        parts.into_iter().map(|(tokens, rate)| tokens as f64 * rate).sum::<f64>() / 1e6
    }
}

impl From<Price> for Tariff {
    fn from(usual: Price) -> Self {
        Self { usual, long: None }
    }
}
