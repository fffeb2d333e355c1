//! The page for whole campaigns.

use std::path::{Path, PathBuf};

use hlslsmith_campaign::Page;
use hlslsmith_campaign::Plan;
use hlslsmith_check::{Oracle, Settings, Target, Verdict};

use super::{SKIPS_CONDITION, assert_holds, failure, faulty, keep};

fn page(dirs: &[&Path]) -> anyhow::Result<String> {
    Page::read(&dirs.iter().map(PathBuf::from).collect::<Vec<_>>())?.to_html()
}

#[test]
fn one_bug_in_two_campaigns_is_one_finding() {
    let dirs = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [first, second] = dirs.each_ref().map(|dir| keep(failure(SKIPS_CONDITION, &faulty()), dir.path()));
    let html = page(&[dirs[0].path(), dirs[1].path(), dirs[0].path(), &second.dir]).unwrap();
    assert_eq!(html.matches("<article").count(), 1);
    assert_holds(&html, &["<dt>Hits</dt><dd>2</dd>", "<dt>Campaigns</dt><dd>2</dd>", "Duplicates: 1"]);
    assert_holds(
        &html,
        &[r#"<span class="keyword">continue</span>"#, "Expected", "Actual", r#"class="wrong""#],
    );
    assert_holds(&html.replace("&#x2f;", "/"), &[&format!("hlslsmith repro {}<", first.dir.display())]);
}

#[test]
fn the_gravest_finding_comes_first_and_no_text_becomes_markup() {
    let parent = tempfile::tempdir().unwrap();
    let dir = parent.path().join("<script> $(night)");
    let mut crash = failure(SKIPS_CONDITION, &Target::builtin(None));
    crash.text += "// </pre><script>\n";
    crash.target.version = Some("<script>".into());
    crash.judgement.verdict = Verdict::Crash;
    crash.judgement.message = Some("\"><script>".into());
    keep(crash, &dir);
    keep(failure(SKIPS_CONDITION, &faulty()), &dir);

    let html = page(&[&dir]).unwrap();
    assert!(!html.contains("<script"), "{html}");
    assert_holds(&html, &["&quot;&gt;&lt;script&gt;", "pre&gt;&lt;script&gt;", "hlslsmith repro &#x27;"]);
    assert!(html.find("badge wrong-result").unwrap() < html.find("badge crash").unwrap());
}

#[test]
fn a_campaign_without_findings_shows_its_work() {
    let dir = tempfile::tempdir().unwrap();
    let mut plan = Plan::new(dir.path().into(), vec![Target::builtin(None)]);
    (plan.seed, plan.count, plan.oracles) = (Some(1), Some(5), vec![Oracle::Interp]);
    hlslsmith_campaign::fuzz(Settings::default(), &plan, &mut |_| {}).unwrap();
    let html = page(&[dir.path()]).unwrap();
    assert_holds(&html, &["No fault was found.", "<dt>Cases generated</dt><dd>5</dd>", "<polyline"]);
    assert!(!html.contains("NaN") && !html.contains("http:") && !html.contains("https:"), "{html}");
}

#[test]
fn a_folder_that_is_no_campaign_is_an_error() {
    let dir = tempfile::tempdir().unwrap();
    assert_holds(&page(&[dir.path()]).unwrap_err().to_string(), &["holds no campaign and no finding"]);
    assert_holds(&page(&[&dir.path().join("missing")]).unwrap_err().to_string(), &["cannot read"]);
}
