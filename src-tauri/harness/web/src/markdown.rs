//! What a reader would take from a page, as Markdown with links that can be fetched.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BulletListMarker, Options};
use htmd::{Element, HtmlToMarkdown};
use url::Url;

use crate::{Result, html};

/// Not prose. No `noscript`, since the parser leaves its markup as text.
const SKIPPED: &[&str] =
    &["head", "iframe", "nav", "noembed", "noframes", "noscript", "script", "select", "style", "svg", "template"];
/// The converter recurses, by several calls for each level of the tree.
const STACK_BYTES: usize = 64 << 20;
const MOST_BLOCK_BYTES: usize = 10_000_000;
/// Under a longer base, links stay relative: each would repeat it.
const MOST_BASE_BYTES: usize = 300;

/// Blocks.
pub(crate) fn of(text: &str, url: &Url) -> Result<String> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || convert(text, url));
        thread
            .ok()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_else(|| Err("The page's HTML cannot be read.".into()))
    })
}

fn convert(text: &str, url: &Url) -> Result<String> {
    let document = html::parse(text)?;
    let declared = html::elements(&document, "base").find_map(|base| url.join(&html::attribute(&base, "href")?).ok());
    let base = Some(declared.unwrap_or_else(|| url.clone())).filter(|base| base.as_str().len() <= MOST_BASE_BYTES);
    let overgrown = Arc::new(AtomicBool::new(false));
    let converter = converter(base, overgrown.clone());
    let convert = |node| converter.convert(node).map_err(|cause| format!("The page's HTML cannot be read: {cause}."));

    let main = html::elements(&document, "main").filter(|main| html::attribute(main, "hidden").is_none());
    let mut body = match <[_; 1]>::try_from(main.collect::<Vec<_>>()) {
        Ok([main]) => convert(main)?,
        Err(_) => String::new(),
    };
    if body.trim().is_empty() {
        body = convert(document.clone())?;
    }
    if overgrown.load(Ordering::Relaxed) {
        return Err("A list or quotation in the page comes to more than 10 MB of text, which is the limit.".into());
    }
    let title = html::elements(&document, "head").flat_map(|head| html::elements(&head, "title").next()).next();
    let title = title.map(convert).transpose()?.filter(|title| !title.trim().is_empty() && !body.trim().is_empty());
    Ok(title.map_or(String::new(), |title| format!("Title: {}\n\n", title.trim())) + body.trim())
}

fn converter(base: Option<Url>, overgrown: Arc<AtomicBool>) -> HtmlToMarkdown {
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        ..Options::default()
    };
    // Each level indents all the lines inside it.
    let indented = move |handlers: &dyn Handlers, element: &Element| {
        let block = if overgrown.load(Ordering::Relaxed) { None } else { handlers.fallback(element) };
        block.filter(|block| !overgrown.fetch_or(block.content.len() > MOST_BLOCK_BYTES, Ordering::Relaxed))
    };
    HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(SKIPPED.to_vec())
        .add_handler(vec!["a"], move |handlers: &dyn Handlers, element: &Element| {
            link(handlers, element, base.as_ref())
        })
        .add_handler(vec!["img"], image)
        .add_handler(vec!["table"], table)
        .add_handler(vec!["blockquote", "li"], indented)
        .build()
}

/// One that leads to no other page is only its text.
fn link(handlers: &dyn Handlers, element: &Element, base: Option<&Url>) -> Option<HandlerResult> {
    let content = handlers.walk_children(element.node, element.context);
    let href = element.node.attr("href").filter(|href| !href.starts_with('#') && !element.context.literal);
    let destination = href.and_then(|href| match Url::options().base_url(base).parse(&href) {
        Ok(url) => matches!(url.scheme(), "http" | "https" | "mailto").then(|| url.into()),
        Err(_) => Some(href.to_string()),
    });
    let (text, whole) = (content.content.trim(), &content.content);
    let Some(destination) = destination.filter(|_| !text.is_empty()) else { return Some(content) };
    let destination = destination.replace('(', "%28").replace(')', "%29").replace(' ', "%20");
    let (before, after) = (&whole[..whole.len() - whole.trim_start().len()], &whole[whole.trim_end().len()..]);
    Some(format!("{before}[{}]({destination}){after}", text.replace('\n', " ")).into())
}

/// An image cannot be fetched, so only its description is of use.
fn image(_: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    element.node.attr("alt").filter(|alt| !alt.trim().is_empty()).map(|alt| format!("(image: {})", alt.trim()).into())
}

/// Markdown fills every row up to the widest, so a table that is mostly holes is left as lines.
fn table(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let (mut rows, mut cells, mut widest) = (0, 0, 0);
    let mut count = |row: Node<'_>| {
        let width = row.children().len();
        (rows, cells, widest) = (rows + 1, cells + width, width.max(widest));
    };
    element.node.children().iter().for_each(|section| section.children().iter().for_each(&mut count));
    match rows * widest > 16 * (cells + rows) {
        true => Some(handlers.walk_children(element.node, element.context)),
        false => handlers.fallback(element),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown(html: &str) -> Result<String> {
        of(html, &"https://a.example/docs/page".parse().unwrap())
    }

    #[test]
    fn a_page_becomes_its_main_text() {
        let html = "<title>R&eacute;sum&eacute;</title><style>p{}</style><header>Sign in</header><main><nav>Menu</nav>\
                    <h1><a href='#top'>Knots</a></h1><script>run()</script>\
                    <p>See<a href='../b(1)'> this </a>or <a href='javascript:go()'>that</a>. <img src='data:,x' alt='A loop'>\
                    <ul><li>one<li>two</ul><pre><code class='language-rust'>a &lt; <a href=b>b</a>\n  c</code></pre>\
                    <table><tr><th>x<th>y<tr><td>1<td>2</table></main><footer>Legal</footer>";
        assert_eq!(
            markdown(html).unwrap(),
            "Title: Résumé\n\n# Knots\n\nSee [this](https://a.example/b%281%29) or that. (image: A loop)\n\n\
             - one\n- two\n\n```rust\na < b\n  c\n```\n\n| x | y |\n| - | - |\n| 1 | 2 |"
        );
        let bare = "<base href='/v2/'><main></main><a href=c>C</a>";
        assert_eq!(markdown(bare).unwrap(), "[C](https://a.example/v2/c)");
    }

    #[test]
    fn deep_nesting_is_read_up_to_the_limit_and_refused_past_it() {
        assert!(markdown(&("<ul><li>".repeat(250) + "deep")).unwrap().ends_with("deep"));
        assert!(markdown(&"<div>".repeat(2_000_000)).unwrap_err().contains("nested more than 512 deep"));
    }

    #[test]
    fn a_long_list_is_numbered_to_its_end() {
        let html = format!(
            "<ol>{}</ol>{}",
            "<li><p>a</p>".repeat(30_000),
            "<p><b>b</b><i>c</i></p><code>d</code><br>".repeat(10_000)
        );
        assert!(markdown(&html).unwrap().contains("30000. a"));
    }

    #[test]
    fn a_table_of_holes_does_not_grow() {
        let html = format!("<table><tr>{}{}</table>", "<th>a".repeat(2000), "<tr><td>b".repeat(2000));
        assert!(markdown(&html).unwrap().len() < html.len());
    }
}
