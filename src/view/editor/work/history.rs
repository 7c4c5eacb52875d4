//! Undo and redo, as changes to the text.

/// One change: at the offset `start`, the text `before` became `after`.
struct Change {
    /// What completes "Undo", as in "moving exit 1". `None` for a change that came from the file, which is passed over.
    what: Option<String>,
    start: usize,
    before: String,
    after: String,
}

#[derive(Default)]
pub struct History {
    done: Vec<Change>,
    undone: Vec<Change>,
    /// The text between the changes that are done and those that are undone. It lacks what has come from the file since.
    text: String,
}

impl Change {
    fn new(what: Option<&str>, before: &str, after: &str) -> Self {
        let start = before.floor_char_boundary(before.bytes().zip(after.bytes()).take_while(|(a, b)| a == b).count());
        let (before, after) = (&before[start..], &after[start..]);
        let alike = before.chars().rev().zip(after.chars().rev()).take_while(|(a, b)| a == b);
        let tail: usize = alike.map(|(letter, _)| letter.len_utf8()).sum();
        let [before, after] = [before, after].map(|text| text[..text.len() - tail].into());
        Self { what: what.map(String::from), start, before, after }
    }
}

/// Takes the changes off one stack up to the user's next, and puts each on the other, turned round. Returns the texts
/// before and after that step of the user's.
fn step(text: &mut String, from: &mut Vec<Change>, to: &mut Vec<Change>) -> Option<[String; 2]> {
    from.iter().rfind(|change| change.what.is_some())?;
    loop {
        let (Change { what, start, before, after }, old) = (from.pop()?, text.clone());
        text.replace_range(start..start + after.len(), &before);
        let is_own = what.is_some();
        to.push(Change { what, start, before: after, after: before });
        if is_own {
            return Some([old, text.clone()]);
        }
    }
}

impl History {
    pub fn record(&mut self, what: &str, before: &str, after: &str) {
        self.done.extend((self.text != before).then(|| Change::new(None, &self.text, before)));
        self.done.push(Change::new(Some(what), before, after));
        (self.text, self.undone) = (after.into(), Vec::new());
    }

    /// What would be undone, and what would be redone.
    pub fn next(&self) -> [Option<&str>; 2] {
        [&self.done, &self.undone].map(|changes| changes.iter().rev().find_map(|change| change.what.as_deref()))
    }

    pub fn undo(&mut self) -> Option<[String; 2]> {
        step(&mut self.text, &mut self.done, &mut self.undone)
    }

    pub fn redo(&mut self) -> Option<[String; 2]> {
        step(&mut self.text, &mut self.undone, &mut self.done)
    }
}
