//! Finds words in the names of layers and rooms.

/// The words of a name, in lower case.
/// A word ends at any character that is not a letter, and where a capital follows a small letter.
pub fn words(name: &str) -> Vec<String> {
    let letters = Vec::from_iter(unicode_normalization::UnicodeNormalization::nfc(name));
    let is_one_word =
        |a: &char, b: &char| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase());
    let runs = letters.chunk_by(is_one_word).filter(|run| run[0].is_alphabetic());
    runs.map(|run| String::from_iter(run).to_lowercase()).collect()
}

/// Whether any word is in a list. There, `*` at either end of a word stands for any letters, so that it matches in compounds.
pub fn has_any(words: &[String], list: &str) -> bool {
    let matches = |pattern: &str, word: &str| match (pattern.strip_prefix('*'), pattern.trim_matches('*')) {
        (Some(rest), stem) if rest.ends_with('*') => word.contains(stem),
        (Some(_), stem) => word.ends_with(stem),
        (None, stem) if pattern.ends_with('*') => word.starts_with(stem),
        (None, stem) => word == stem,
    };
    list.split_whitespace().any(|pattern| words.iter().any(|word| matches(pattern, word)))
}
