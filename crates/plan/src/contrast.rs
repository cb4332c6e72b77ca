//! An old and a new value, short enough to read side by side.

use std::io::Write;

use infralint_expr::Value;

use crate::AttributeChange;

/// Characters that are shown of one value.
const WIDTH: usize = 72;

/// Characters that are shown before the first difference, when the start is cut off.
const LEAD: usize = 24;

/// Bytes of a value that are searched for the first difference. An unknown can take megabytes to write out.
const SEARCHED: usize = 32 << 10;

impl AttributeChange {
    /// The old and the new value as one line each, masked where they must be. Long ones are cut around where they differ.
    pub fn shown(&self) -> [String; 2] {
        let [old, new]: [Vec<char>; 2] = self.spelt().map(|text| text.chars().collect());
        let common = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
        let is_hidden = old.len().max(new.len()) > WIDTH && common + LEAD > WIDTH && old != new;
        let start = if is_hidden { common - LEAD } else { 0 };
        [old, new].map(|text| {
            let dots = |is_cut: bool| is_cut.then_some('…');
            let shown = text.iter().copied().skip(start).take(WIDTH);
            dots(start > 0).into_iter().chain(shown).chain(dots(text.len() > start + WIDTH)).collect()
        })
    }

    /// Two values that read alike differ in their type, or in something that they refer to.
    fn spelt(&self) -> [String; 2] {
        let [old, new] = [&self.old, &self.new].map(written);
        if self.awaits.is_some() && (self.is_certain || old == new) {
            [old, "(known after apply)".to_owned()]
        } else if old != new || self.new.has_masked() {
            [old, new]
        } else if self.new.is_wholly_known() && self.old.ty() != self.new.ty() {
            [format!("{old} as {}", self.old.ty()), format!("{new} as {}", self.new.ty())]
        } else {
            [old, "(its new value)".to_owned()]
        }
    }
}

fn written(value: &Value) -> String {
    let mut buffer = vec![0; SEARCHED];
    let mut free = &mut buffer[..];
    // A full buffer ends the writing early, which is the point.
    let _ = write!(free, "{value}");
    let length = SEARCHED - free.len();
    String::from_utf8_lossy(&buffer[..length]).into_owned()
}
