//! Text for people, which cannot drive their terminal.

use std::fmt::Write;
use std::path::Path;

/// Whether a terminal would act on a character, or reorder the line for it, rather than show it.
pub fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with control characters written as escapes.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            let _ = write!(line, "{}", character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// A path as people should see it.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// `1 picture`, `1,250 pictures`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}
