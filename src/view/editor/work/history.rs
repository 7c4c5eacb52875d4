//! Undo and redo, as changes to the text.

/// One change: at the offset `start`, the text `before` became `after`.
struct Change {
    what: String,
    start: usize,
    before: String,
    after: String,
}

#[derive(Default)]
pub struct History {
    done: Vec<Change>,
    undone: Vec<Change>,
}

impl History {
    /// `what` completes "Undo", as in "moving exit 1".
    pub fn record(&mut self, what: &str, before: &str, after: &str) {
        let start = before.floor_char_boundary(before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count());
        let (before, after) = (&before[start..], &after[start..]);
        let alike = before.chars().rev().zip(after.chars().rev()).take_while(|(a, b)| a == b);
        let tail: usize = alike.map(|(letter, _)| letter.len_utf8()).sum();
        let [before, after] = [before, after].map(|text| text[..text.len() - tail].into());
        self.done.push(Change { what: what.into(), start, before, after });
        self.undone.clear();
    }

    /// What would be undone, and what would be redone.
    pub fn next(&self) -> [Option<&str>; 2] {
        [&self.done, &self.undone].map(|changes| changes.last().map(|change| change.what.as_str()))
    }

    pub fn undo(&mut self, text: &str) -> Option<String> {
        let change = self.done.pop()?;
        let text = [&text[..change.start], &change.before, &text[change.start + change.after.len()..]].concat();
        self.undone.push(change);
        Some(text)
    }

    pub fn redo(&mut self, text: &str) -> Option<String> {
        let change = self.undone.pop()?;
        let text = [&text[..change.start], &change.after, &text[change.start + change.before.len()..]].concat();
        self.done.push(change);
        Some(text)
    }
}
