//! The forms without a header that give the indices of their items.

use std::borrow::Cow;

use super::collector::{Collector, Meaning};
use super::columns::INDEX_NAMES;
use super::titles::{refuse_items_in, split_label};
use super::tokens::{ListToken, counts_up, has_thousands, is_open, numbers, tokens, words};
use crate::base::error::{Result, invalid};
use crate::base::number::{parse_heap, to_ascii};
use crate::files::text::{Input, OPENING, TextLine, is_rule, regex};

type ReadForm = fn(Input, &mut Collector) -> Result<()>;

/// The place of the line where one of these forms starts, and its reader. `body` is the first of
/// `lines` that is no title, and `is_whole` says that the file has no others.
pub fn find(
    lines: &[TextLine],
    body: usize,
    is_whole: bool,
    meaning: Meaning,
) -> Result<Option<(usize, ReadForm)>> {
    let texts: Vec<Cow<str>> = lines.iter().take(body + 10).map(|&line| bare(line)).collect();
    let mark_at = |place: usize| {
        let (text, are_moves) = (texts.get(place)?, meaning == Meaning::Moves);
        // Among moves, `1:3` may be a range, and `1 | 2 | 5` a list.
        let (_, mark, row) = labelled_row(text)?;
        let may_be_moves =
            mark == ":" && !text.contains(": ") || row.trim_end_matches(mark).contains(mark);
        (!are_moves || !may_be_moves).then_some(mark)
    };
    for start in 0..texts.len().min(body + 1) {
        // A grid has a line that counts its columns, and perhaps a rule.
        let below = (start + 1..texts.len()).find(|&at| !is_line_art(&texts[at]));
        let has_more = below.is_some() || !is_whole;
        // One line that starts with a number, such as `5: 1 2` or `[1] 5`, is likelier a list.
        let is_sure = |mark| mark == "+" || start < body || mark_at(start + 1).is_some();
        if let Some(row) = below.filter(|&row| is_ruler(&texts[start]) && mark_at(row).is_some()) {
            return Ok(Some((row, read_labelled)));
        } else if mark_at(start).is_some_and(is_sure) {
            refuse_items_in(&lines[..start], lines[start], Meaning::Values)?;
            return Ok(Some((start, read_labelled)));
        } else if has_more && indices(&texts[start]).is_some_and(|row| row.len() > 1) {
            return Ok(Some((start, read_sideways)));
        } else if meaning == Meaning::Values && start_pairs(&texts[start..]) {
            return Ok(Some((start, read_pairs)));
        } else if is_open(&texts[start]) {
            return Ok(None);
        }
    }
    let index_of = |text: &Cow<str>| parse_heap(plain_row(text)?.0).ok();
    let first: Vec<u64> = texts[body..].iter().take(3).map_while(index_of).collect();
    let are_rows = match meaning {
        Meaning::Values => first.len() >= 2,
        // Fewer lines, and lines that do not count, may be a list.
        Meaning::Moves => {
            let are_thousands = lines[body..].iter().all(|row| has_thousands(row.content()));
            first.len() == 3 && counts_up(&first[..2]) && !are_thousands
        }
    };
    Ok(are_rows.then_some((body, read_plain)))
}

/// The text of `line` in ASCII, without the commands of a LaTeX `tabular`.
#[inline]
fn bare(line: TextLine<'_>) -> Cow<'_, str> {
    if !line.text.contains('\\') {
        return to_ascii(line.text);
    }
    let commands = regex!(r"\\textbf\{(\d+)\}|\\\\|\\hline|\\end\{\w+\}");
    commands.replace_all(&to_ascii(line.text), "$1").trim().to_string().into()
}

fn is_line_art(text: &str) -> bool {
    text.is_empty() || is_rule(text)
}

/// Gives `visit` each line that holds more than separators or a rule.
fn each_row(input: &mut Input, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut is_in_tabular = false;
    input.each_line(|line| {
        is_in_tabular =
            line.text.ends_with(r"\\") || is_in_tabular && !line.text.contains(r"\end{");
        let text = bare(line);
        if line.is_blank() || is_line_art(&text) { Ok(()) } else { visit(&text) }
    })?;
    let problem = "the tabular has no end, so the file may be cut short";
    if is_in_tabular { Err(input.last_line().error(problem)) } else { Ok(()) }
}

/// The index and the item on a line like `20 1`.
#[inline]
fn plain_row(text: &str) -> Option<(&str, &str)> {
    let mut cells = tokens(text)
        .filter(|token| !matches!(token, ListToken::Separator(_) | ListToken::Word("")));
    match (cells.next()?, cells.next()?, cells.next()) {
        (ListToken::Word(index), ListToken::Word(item), None) => Some((index, item)),
        _ => None,
    }
}

fn read_plain(mut input: Input, items: &mut Collector) -> Result<()> {
    each_row(&mut input, |text| {
        let Some((index, item)) = plain_row(text) else {
            invalid!("two numbers should stand here, as on the other lines")
        };
        items.expect(parse_heap(index)?)?;
        items.push(item)
    })
}

/// The index, the mark after it, and the items, on a line like `20 | 1 4 6` or `G(20) = 1`.
fn labelled_row(text: &str) -> Option<(u64, &str, &str)> {
    let of_many = regex!(r"^\|?\s*(\d+)(\+\s|\s*[|&:])");
    let of_one = regex!(r"^(?:[A-Za-z]*[(\[])?(\d+)([)\]]\s*[=:]?|\.\s|\s*(?:->|=>|=))");
    let (label, most_items) = (of_many.captures(text).map(|label| (label, usize::MAX)))
        .or_else(|| Some((of_one.captures(text)?, 1)))?;
    let mark = label.get(2)?;
    let items = &text[mark.end()..];
    ((1..=most_items).contains(&words(items).take(2).count()) && !items.contains(OPENING))
        .then_some((label[1].parse().ok()?, mark.as_str().trim(), items))
}

/// Whether `text` counts the columns of a grid from 0, as `n | 0 1 2` does.
fn is_ruler(text: &str) -> bool {
    let columns = text.find(|c: char| c.is_ascii_digit()).and_then(|at| numbers(&text[at..]));
    columns.is_some_and(|columns| columns.first() == Some(&0) && counts_up(&columns))
        && labelled_row(text).is_none()
}

fn read_labelled(mut input: Input, items: &mut Collector) -> Result<()> {
    each_row(&mut input, |text| {
        let Some((index, _, row)) = labelled_row(text) else {
            invalid!("this row should have a label and numbers, as the others do")
        };
        items.expect(index)?;
        items.push_row(row)
    })
}

/// The name that `text` starts with, and the numbers after it.
fn named_row(text: &str) -> Option<(&str, &str)> {
    let found =
        regex!(r#"^[|"\s]*([A-Za-z][A-Za-z_() -]*?)"?\s*[\s,;:|=]\s*("?\d)"#).captures(text)?;
    Some((found.get(1)?.as_str(), &text[found.get(2)?.start()..]))
}

/// Those on a line like `n 0 1 2`. The end of a head may have cut the last one short.
fn indices(text: &str) -> Option<Vec<u64>> {
    let (name, row) = named_row(text)?;
    let mut names = INDEX_NAMES.iter().chain(&["x", "i", "k"]);
    let indices = numbers(row).filter(|_| names.any(|known| name.eq_ignore_ascii_case(known)))?;
    counts_up(indices.split_last()?.1).then_some(indices)
}

/// `n 0 1 2` above `G(n) 0 1 0`, perhaps several times.
fn read_sideways(mut input: Input, items: &mut Collector) -> Result<()> {
    // How many items there are once the line of indices above has its own.
    let (mut due, budget) = (0, input.budget.clone());
    each_row(&mut input, |text| {
        budget.check_scratch(size_of::<u64>() as u64 * text.len() as u64, "a row")?;
        if items.len == due {
            let Some(indices) = indices(text).filter(|indices| counts_up(indices)) else {
                invalid!("this should be a line of heaps that ascend by one, like `n 0 1 2`")
            };
            due += indices.len() as u64;
            return items.expect(indices[0]);
        }
        items.push_row(named_row(text).map_or("", |(_, row)| row))?;
        if items.len != due {
            invalid!("this should be a name, and a number for each one on the line above");
        }
        Ok(())
    })?;
    if items.len == due { Ok(()) } else { Err(input.last_line().error("values should follow")) }
}

/// Whether `texts` start with a dictionary, or with pairs in brackets.
fn start_pairs(texts: &[Cow<str>]) -> bool {
    let start = regex!(
        r#"(?x) ^( \{ \s* ["']? \d+ ["']? \s* :                           # {0: 0
        | [\[{(\s]+ [\d.]+ [,\s]+ [\d.]+ \s* [\]})] [,\s]* [\[{(]      # [0, 0], [
        | \[\( | \[\[ \d+ , \s* \d+ \]\] )                                # one pair"#
    );
    let first = split_label(&texts[0], Meaning::Values).1;
    start.is_match(&format!("{first} {}", texts[1..].join(" ")))
}

/// `[(0, 0), (1, 1)]` or `{0: 0, 1: 1}`
fn read_pairs(mut input: Input, items: &mut Collector) -> Result<()> {
    let (mut depth, mut has_heap) = (0i64, false);
    each_row(&mut input, |text| {
        let is_first = depth == 0 && items.len == 0;
        for token in tokens(if is_first { split_label(text, Meaning::Values).1 } else { text }) {
            match (token, has_heap) {
                (ListToken::Open, false) => depth += 1,
                (ListToken::Close, false) => depth -= 1,
                (ListToken::Separator(_), _) | (ListToken::Colon, true) => {}
                (ListToken::Word(heap), false) if depth > 0 => items.expect(parse_heap(heap)?)?,
                (ListToken::Word(value), true) => items.push(value)?,
                _ => invalid!("each pair should hold a heap and its value, as in (3, 1)"),
            }
            has_heap ^= matches!(token, ListToken::Word(_));
        }
        Ok(())
    })?;
    let problem = "a bracket is not closed, so the file may be cut short";
    if depth == 0 { Ok(()) } else { Err(input.last_line().error(problem)) }
}

/// An entry of the OEIS in its internal format: terms on `%S`, `%T` and `%U`, and their first index
/// on `%O`.
pub fn read_oeis(mut input: Input, items: &mut Collector) -> Result<()> {
    let mut term_tags = ["S", "T", "U"].into_iter();
    input.each_line(|line| {
        let Some(found) = regex!(r"^%([STUO]) +(?:A\d+ )?(.*)").captures(line.text) else {
            return Ok(());
        };
        let offset = || parse_heap(words(&found[2]).next().unwrap_or(""));
        match &found[1] {
            "O" if items.first_index.replace(offset()?).is_none() => Ok(()),
            tag if term_tags.next() == Some(tag) => items.push_row(&found[2]),
            _ => invalid!("the file should hold one entry, with its terms on %S, %T and %U"),
        }
    })
}
