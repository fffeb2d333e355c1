//! Splits HLSL into pieces to colour. It only guesses, so that any text can be shown.

use std::sync::LazyLock;

use regex_lite::Regex;

/// Each group is named after its class in the style sheet.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        (?<comment>//.*|/\*(?s:.*?)\*/)
        | \b(?<keyword>break|case|cbuffer|const|continue|default|discard|do|else|for|if|in|inout|out|register|return
            |static|struct|switch|typedef|uniform|while)\b
        | \b(?<type>void|(?:bool|int|uint|half|float)[1-4]?|RWStructuredBuffer)\b
        | \b(?<number>true|false|[0-9][\w.]*)
        | \b(?<attribute>(?i:SV_)\w+|numthreads|unroll|loop|fastopt|branch|flatten|forcecase)\b";
    Regex::new(pattern).expect("the pattern is fixed")
});
const CLASSES: [&str; 5] = ["comment", "keyword", "type", "number", "attribute"];

/// All of `text`, in order, each piece with its class or an empty one.
pub(super) fn highlight(text: &str) -> Vec<(&'static str, String)> {
    let (mut pieces, mut end) = (Vec::new(), 0);
    for groups in PIECE.captures_iter(text) {
        for (class, piece) in CLASSES.into_iter().filter_map(|class| Some((class, groups.name(class)?))) {
            pieces.extend([("", text[end..piece.start()].into()), (class, piece.as_str().into())]);
            end = piece.end();
        }
    }
    pieces.push(("", text[end..].into()));
    pieces
}
