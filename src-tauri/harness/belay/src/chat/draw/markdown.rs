//! Markdown as it streams. Each paragraph, list item, table or line of code is drawn once, when it is complete.

use std::mem::take;

use anstyle::Style;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::line::*;

/// A longer block is drawn in pieces, and only this much of an unfinished line, so that each frame's work is bounded.
const MOST_OPEN_BYTES: usize = 16 << 10;
const MOST_INDENT: usize = 24;

#[derive(Clone, Default)]
pub struct Markdown {
    /// The line that has not ended yet.
    partial: String,
    /// The complete lines of the block that has not.
    block: String,
    /// The marks that opened the code block, and their indent.
    fence: Option<(String, usize)>,
}

impl Markdown {
    pub fn push(&mut self, text: &str, width: usize) -> Vec<Line> {
        let mut done = Vec::new();
        for piece in text.split_inclusive('\n') {
            self.partial += piece;
            if piece.ends_with('\n') {
                let line = take(&mut self.partial);
                self.line(line.trim_end_matches(['\r', '\n']), width, &mut done);
            }
        }
        done
    }

    pub fn finish(mut self, width: usize) -> Vec<Line> {
        let mut done = if self.partial.is_empty() { Vec::new() } else { self.push("\n", width) };
        done.extend(block(&self.block, width));
        done
    }

    /// What is not finished, as it would look if nothing more came.
    pub fn preview(&self, width: usize) -> Vec<Line> {
        let start = self.partial.ceil_char_boundary(self.partial.len().saturating_sub(MOST_OPEN_BYTES));
        Self { partial: self.partial[start..].to_owned(), block: self.block.clone(), fence: self.fence.clone() }
            .finish(width)
    }

    fn line(&mut self, line: &str, width: usize, done: &mut Vec<Line>) {
        let (words, indent) = (line.trim(), indent(line));
        if let Some((marks, opened_at)) = &self.fence {
            if words.starts_with(marks) && words.chars().all(|mark| marks.contains(mark)) && indent < opened_at + 4 {
                self.fence = None;
            } else {
                // Not wrapped here, so that it is copied as one line.
                done.push(Line::new(PLAIN, "  ").and(CODE, line));
            }
            return;
        }
        let opens = Parser::new(words).next();
        let is_fence = matches!(opens, Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))));
        let starts_block = matches!(opens, None | Some(Event::Start(Tag::List(_) | Tag::Heading { .. })));
        if is_fence || starts_block || self.block.len() > MOST_OPEN_BYTES {
            done.extend(block(&take(&mut self.block), width));
        }
        if is_fence {
            self.fence = Some((words.chars().take_while(|mark| words.starts_with(*mark)).collect(), indent));
        } else if words.is_empty() {
            done.push(Line::default());
        } else if opens.is_none() {
            // A link's definition, which nothing here could refer to.
            done.extend(paragraph(DIM, line, width, &Line::default()));
        } else {
            self.block.extend([line, "\n"]);
        }
    }
}

/// All of a text at once.
pub fn whole(text: &str, width: usize) -> Vec<Line> {
    let mut markdown = Markdown::default();
    let mut lines = markdown.push(text, width);
    lines.extend(markdown.finish(width));
    lines
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| *byte == b' ').count()
}

fn block(source: &str, width: usize) -> Vec<Line> {
    let depth = indent(source);
    let source: String = source.split_inclusive('\n').map(|line| &line[indent(line).min(depth)..]).collect();
    let margin = Line::new(PLAIN, " ".repeat(depth.min(MOST_INDENT)));
    let mut page = Page { width, first: margin.clone(), rest: margin, ..Page::default() };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    Parser::new_ext(source.trim_start_matches('\t'), options).for_each(|event| page.add(event));
    page.end_line();
    page.done
}

#[derive(Default)]
struct Page {
    width: usize,
    done: Vec<Line>,
    line: Line,
    /// What goes before the next row, and before those after it.
    first: Line,
    rest: Line,
    /// The margins to go back to.
    outer: Vec<Line>,
    styles: Vec<Style>,
    /// Each open list's next number.
    numbers: Vec<Option<u64>>,
    /// The open link's address and words.
    link: (String, String),
    table: Vec<Vec<Line>>,
}

impl Page {
    fn add(&mut self, event: Event<'_>) {
        let style = self.styles.last().copied().unwrap_or_default();
        match event {
            Event::Start(tag) => self.start(tag, style),
            Event::End(tag) => self.end(tag),
            Event::Code(code) if *COLOUR => self.write(style.fg_color(CODE.get_fg_color()), &code),
            Event::Code(code) => self.write(style, &format!("`{code}`")),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.write(style, &text),
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => self.done.push(Line::new(DIM, "─".repeat(self.width.min(40)))),
            Event::TaskListMarker(done) => self.write(style, if done { "[x] " } else { "[ ] " }),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, style: Style) {
        self.styles.push(match tag {
            Tag::Heading { .. } | Tag::Strong | Tag::TableHead => style.bold(),
            Tag::Emphasis => style.italic(),
            Tag::Strikethrough => style.strikethrough(),
            Tag::Link { .. } => style.underline(),
            Tag::CodeBlock(_) => CODE,
            _ => style,
        });
        match tag {
            Tag::List(first) => self.numbers.push(first),
            Tag::Item => {
                let number = self.numbers.last_mut().and_then(|next| next.replace((*next)? + 1));
                let mark = number.map_or("• ".to_owned(), |number| format!("{number}. "));
                self.nest(&mark, &" ".repeat(mark.chars().count()));
            }
            Tag::BlockQuote(_) => self.nest("│ ", "│ "),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.link = (dest_url.to_string(), String::new())
            }
            Tag::TableHead | Tag::TableRow => self.table.push(Vec::new()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        self.styles.pop();
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::TableHead | TagEnd::TableRow => {}
            // The address is always shown, so that the words cannot stand for another.
            TagEnd::Link | TagEnd::Image if self.link.0 == self.link.1 => {}
            TagEnd::Link | TagEnd::Image => self.line.push(DIM, &format!(" ({})", self.link.0)),
            TagEnd::TableCell => self.table.last_mut().map_or((), |row| row.push(take(&mut self.line))),
            TagEnd::Table => self.end_table(),
            TagEnd::List(_) => drop(self.numbers.pop()),
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                if self.first != self.rest && self.line.is_empty() {
                    self.done.push(self.first.clone());
                }
                self.end_line();
                self.rest = self.outer.pop().unwrap_or_default();
                self.first = self.rest.clone();
            }
            _ => self.end_line(),
        }
    }

    fn nest(&mut self, first: &str, rest: &str) {
        self.end_line();
        self.outer.push(self.rest.clone());
        if self.rest.width() < MOST_INDENT {
            self.first.push(DIM, first);
            self.rest.push(DIM, rest);
        }
    }

    fn write(&mut self, style: Style, text: &str) {
        self.link.1 += text;
        for piece in text.split_inclusive('\n') {
            self.line.push(style, piece.trim_end_matches('\n'));
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            self.done.extend(take(&mut self.line).wrapped(self.width, &self.first, &self.rest));
            self.first = self.rest.clone();
        }
    }

    /// In columns if they fit, and otherwise each row as a list of its headed cells.
    fn end_table(&mut self) {
        let rows = take(&mut self.table);
        let Some((head, body)) = rows.split_first() else { return };
        let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(Line::width).max().unwrap_or(0);
        let widths: Vec<usize> = (0..head.len()).map(widest).collect();
        if self.rest.width() + widths.iter().map(|width| width + 2).sum::<usize>() > self.width + 2 && !body.is_empty()
        {
            for row in body {
                for (heading, cell) in head.iter().zip(row) {
                    self.line = heading.clone().and(DIM, ": ").then(cell);
                    self.end_line();
                }
                self.done.push(Line::default());
            }
            return;
        }
        let rule: Vec<Line> = widths.iter().map(|width| Line::new(DIM, "─".repeat(*width))).collect();
        for row in [head, &rule].into_iter().chain(body) {
            let (mut line, mut column) = (self.rest.clone(), self.rest.width());
            for (cell, width) in row.iter().zip(&widths) {
                line = line.padded(column).then(cell);
                column += width + 2;
            }
            self.done.push(line);
        }
    }
}
