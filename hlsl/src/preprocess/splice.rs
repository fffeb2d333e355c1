//! A file's tokens, once its lines are joined as the dialect's compiler joins them.

use crate::dialect::Splicing;
use crate::error::{Result, invalid, unsupported};
use crate::lexer::{Lexer, Token, TokenKind};
use crate::sources::SourceFile;
use crate::{Dialect, Span, limits};

/// At most one more than the limit allows.
pub(super) fn tokens(file: &SourceFile, dialect: Dialect) -> Result<Vec<Token>> {
    let at = |offset: usize| Span::new(file.base + offset as u32, file.base + offset as u32);
    if let Some(zero) = file.text.find('\0') {
        let message = "this is not HLSL source: it holds a zero byte, like compiled code or UTF-16 with no byte-order mark";
        return invalid(message, at(zero));
    }
    // Such a file is one line to fxc and vkd3d, and its first `//` hides all the rest.
    if let Some(first) = file.text.trim_end().find('\r').filter(|_| !file.text.contains('\n')) {
        return invalid("lines must end in LF or CRLF, not in CR alone", at(first));
    }
    let is_plain = !file.text.contains('\\') && !file.text.contains('\r');
    let splicings = if is_plain { &[Splicing::BetweenTokens] } else { dialect.splicings() };
    let tokens = read(file, splicings[0]);
    for &splicing in &splicings[1..] {
        if let Some(span) = first_difference(&tokens, &read(file, splicing)) {
            return unsupported(
                "a backslash or a lone CR near here, which compilers read in different ways",
                span,
            );
        }
    }
    match tokens.last() {
        Some(last) if last.kind == TokenKind::UnclosedComment => {
            invalid("this comment is never closed", last.span)
        }
        _ => Ok(tokens),
    }
}

fn read(file: &SourceFile, splicing: Splicing) -> Vec<Token> {
    let most = limits::TOKENS.maximum + 1;
    if splicing == Splicing::BetweenTokens {
        return Lexer::new(&file.text, file.base).take(most).collect();
    }
    let (mut joined, mut rest) = (String::new(), &file.text[..]);
    // Each splice's place in `joined`, with the bytes removed up to there.
    let mut splices = vec![(0, 0)];
    while let Some((before, after)) = rest.split_once('\\') {
        joined += before;
        let end =
            if splicing == Splicing::AfterSpaces { after.trim_start_matches([' ', '\t']) } else { after };
        let next_line = end.strip_prefix("\r\n").or_else(|| end.strip_prefix(['\n', '\r']));
        rest = next_line.unwrap_or(after);
        match next_line {
            Some(_) => {
                splices.push((joined.len() as u32, (file.text.len() - rest.len() - joined.len()) as u32))
            }
            None => joined.push('\\'),
        }
    }
    let joined = (joined + rest).replace('\r', "\n");
    let address =
        |offset: u32| file.base + offset + splices[splices.partition_point(|at| at.0 <= offset) - 1].1;
    let place = |Span { start, end, .. }| Span::new(address(start), address(end - 1) + 1);
    Lexer::joined(&joined).take(most).map(|token| Token { span: place(token.span), ..token }).collect()
}

fn first_difference(a: &[Token], b: &[Token]) -> Option<Span> {
    fn meaning(tokens: &[Token], index: usize) -> Option<(&str, bool, bool)> {
        let token = tokens.get(index)?;
        // A space matters only where it tells a macro's body from its parameters.
        let follows_name = index >= 2 && tokens[index - 2].text == "define" && token.text == "(";
        Some((&token.text, token.starts_line, follows_name && token.follows_space))
    }
    let index = (0..a.len().max(b.len())).find(|&index| meaning(a, index) != meaning(b, index))?;
    [a, b].iter().filter_map(|tokens| tokens.get(index)).map(|token| token.span).min()
}
