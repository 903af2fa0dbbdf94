//! Errors that point at a place in a rule's text.

use crate::base::error::Error;

pub type Parsed<T> = Result<T, Problem>;

/// A place in the text, as the number of bytes after it.
#[derive(Clone, Copy, Debug)]
pub struct TextPlace(pub usize);

#[derive(Debug)]
pub struct Problem {
    pub place: TextPlace,
    /// `None` if the text is only something else than was tried.
    pub cause: Option<String>,
}

impl TextPlace {
    pub fn fail<T>(self, cause: impl Into<String>) -> Parsed<T> {
        Err(Problem { place: self, cause: Some(cause.into()) })
    }
}

impl Problem {
    /// The error, with a mark under its place in `text`, which messages call `name`.
    pub fn in_text(self, name: &str, text: &str) -> Error {
        const SHOWN_EACH_SIDE: usize = 50;
        let (before, after) = text.split_at(text.len() - self.place.0);
        let line_start = before.rsplit('\n').next().unwrap_or("");
        let line_end = after.split('\n').next().unwrap_or("");
        let column = line_start.chars().count();
        let hidden = column.saturating_sub(SHOWN_EACH_SIDE);
        let shown = line_start.chars().skip(hidden).chain(line_end.chars().take(SHOWN_EACH_SIDE));
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let line = match text.contains('\n') {
            true => format!("line {}, ", before.matches('\n').count() + 1),
            false => String::new(),
        };
        let cause = self.cause.as_deref().unwrap_or("this cannot be read");
        let indent = " ".repeat(column - hidden);
        Error::Invalid(format!(
            "{name}, {line}column {}: {cause}\n  {}\n  {indent}^",
            column + 1,
            shown.trim_end()
        ))
    }
}
