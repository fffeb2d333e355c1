//! One bug on the page: its best example, and the lanes that it gets wrong.

use std::path::Path;

use hlslsmith_machine::{LANES, Lane};
use serde::Serialize;

use super::highlight::highlight;
use crate::{Bug, Change, Finding};
use hlslsmith_check::{Difference, Shader};
use hlslsmith_exchange::report::{joined, wrong_rows};

/// A cell has room for this many characters.
const LABEL_LENGTH: usize = 3;
const MOST_ROWS: usize = 3;

#[derive(Serialize)]
pub(super) struct Card {
    number: usize,
    verdict: &'static str,
    title: String,
    message: Option<String>,
    change: Option<Change>,
    /// For each build of its section.
    outcomes: Vec<&'static str>,
    /// The listed bug's name.
    listed: Option<&'static str>,
    /// The user's own word for where, and whether that is an address on the web.
    reported: Option<(String, bool)>,
    seconded: usize,
    workaround: Vec<(&'static str, String)>,
    facts: Vec<(&'static str, String)>,
    hits: u64,
    lines: usize,
    source: Vec<(&'static str, String)>,
    lanes: Option<Grids>,
    replay: String,
    commands: Vec<String>,
    duplicates: Vec<String>,
}

#[derive(Serialize)]
struct Grids {
    expected: Vec<Cell>,
    actual: Vec<Cell>,
    /// Among the cells, which are 64 rows around the first that is wrong.
    wrong: Vec<usize>,
    /// Such as `3 of 64`.
    share: String,
    /// The output or resource and its type, if there are several.
    output: Option<String>,
    /// Where, expected and actual, for the first wrong lanes.
    rows: Vec<[String; 3]>,
    inputs: String,
}

#[derive(Serialize)]
struct Cell {
    place: String,
    text: String,
    label: String,
    /// Equal values have equal hues, in both grids. A lane without a value has none.
    hue: Option<usize>,
}

impl Card {
    pub(super) fn new(bug: &Bug, number: usize, builds: &[(String, Option<String>)]) -> Self {
        let finding = bug.best();
        let Finding { judgement, target, .. } = finding;
        // A finding that this version cannot check any more is still shown, without what depends on its types.
        let shader = Shader::from_text(&finding.shader, target).ok();
        let oracles: Vec<&str> = judgement.oracles.iter().map(|oracle| oracle.name()).collect();
        let facts = [
            ("Listed bug", bug.listed().map(ToString::to_string)),
            ("Not a bug", bug.not_a_bug().filter(|why| !why.is_empty()).map(Into::into)),
            ("Version", target.version.clone()),
            ("Device", judgement.device.clone()),
            ("Seen by", Some(oracles.join(", ")).filter(|_| !oracles.is_empty())),
            ("Note", Some("not fully reduced".into()).filter(|_| !finding.reduced)),
        ];
        let steps = target.via.iter().map(|step| ("Via", step.version.clone()));
        let notes = judgement.notes.iter().map(|note| ("Note", Some(note.to_string())));
        let found = finding.facts().into_iter().map(|(name, value)| (name, Some(value)));
        let files = bug.files().into_iter().map(|file| ("File", Some(file.to_owned())));
        let facts = facts.into_iter().chain(steps).chain(found).chain(notes).chain(files);
        let own = bug.builds();
        let outcome = |(label, version): &(String, Option<String>)| {
            own.iter().find(|it| (&it.label, &it.version) == (label, version)).map_or("", |it| it.outcome())
        };
        let change = |line: &str| {
            let class = [("@@", "comment"), ("+", "added"), ("-", "removed")]
                .into_iter()
                .find(|it| line.starts_with(it.0));
            (class.map_or("", |it| it.1), format!("{line}\n"))
        };
        let is_address = |link: &str| ["https://", "http://"].iter().any(|start| link.starts_with(start));
        Self {
            number,
            change: bug.change(),
            outcomes: builds.iter().map(outcome).collect(),
            listed: bug.listed().map(|listed| listed.name),
            reported: bug.reported().map(|link| (link.into(), is_address(link))),
            seconded: finding.opinions.seconded_by.len(),
            workaround: finding.workaround.iter().flat_map(|diff| diff.lines()).map(change).collect(),
            verdict: judgement.verdict.name(),
            title: finding.title(),
            message: judgement.message.clone(),
            facts: facts.filter_map(|(name, value)| Some((name, value?))).collect(),
            hits: bug.hits(),
            lines: finding.shader.lines().filter(|line| !line.starts_with("//")).count(),
            source: highlight(finding.shader.trim_end()),
            lanes: shader.as_ref().zip(judgement.difference.as_ref()).and_then(Grids::new),
            replay: format!("hlslsmith repro {}", argument(&finding.dir)),
            commands: shader.map_or_else(Vec::new, |shader| target.commands_behind(&shader, judgement)),
            duplicates: bug.examples()[1..].iter().map(|other| other.dir.display().to_string()).collect(),
        }
    }
}

/// A path as one word that neither a shell nor the command reads as anything else.
fn argument(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}

impl Grids {
    fn new((shader, difference): (&Shader, &Difference)) -> Option<Self> {
        let Difference { expected, actual, lanes: wrong, lane: first, .. } = difference;
        let scene = shader.scene(Some(difference))?;
        let (site, start) = (scene.site(), first - first % LANES);
        let shown = start..expected.len().min(start + LANES);
        // Cells are labelled with the first component that is wrong.
        let component = match (&expected[*first], &actual[*first]) {
            (Lane::Value(a), Lane::Value(b)) => (0..4).find(|&k| a[k].is_some() && a[k] != b[k]).unwrap_or(0),
            _ => 0,
        };
        let mut palette: Vec<String> = Vec::new();
        let mut grid = |lanes: &[Lane]| {
            let cell = |index: usize| {
                // Where the source is undefined, what the code did means nothing.
                let lane = if expected[index] == Lane::Undefined { &Lane::Undefined } else { &lanes[index] };
                let text = site.show(index, lane);
                let (label, hue) = match lane {
                    Lane::Value(_) => {
                        let colour = palette.iter().position(|other| *other == text).unwrap_or(palette.len());
                        palette.extend((colour == palette.len()).then(|| text.clone()));
                        let word = text.split(' ').nth(component).filter(|word| word.len() <= LABEL_LENGTH);
                        // Steps of the golden angle keep the first few colours far apart.
                        (word.unwrap_or_default(), Some((210 + 137 * colour) % 360))
                    }
                    Lane::Discarded => ("–", None),
                    Lane::Undefined => ("?", None),
                    Lane::Unfinished => ("∞", None),
                };
                Cell { place: site.row_name(index), label: label.into(), hue, text }
            };
            shown.clone().map(cell).collect()
        };
        let rows = wrong_rows(difference, site).into_iter().take(MOST_ROWS).collect();
        let constants = scene
            .environment
            .views
            .first()
            .map_or(&[][..], |it| &it.words[..scene.interface.constants().len()]);
        Some(Self {
            expected: grid(expected),
            actual: grid(actual),
            wrong: wrong.iter().filter(|row| shown.contains(*row)).map(|row| row - start).collect(),
            share: format!("{} of {}", wrong.len(), expected.len()),
            output: (!scene.has_one_result())
                .then(|| format!("{} ({})", site.name(), site.type_name(*first))),
            rows,
            inputs: joined(constants, " "),
        })
    }
}
