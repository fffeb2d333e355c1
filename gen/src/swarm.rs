//! Each case's own subset of the features, and its own weights for them.
//!
//! A shader with everything in it has little of anything, and one bug that is easy to hit hides the rest.

use hlslsmith_hlsl::{Dialect, Scalar};

use crate::choices::Choices;
use crate::features::{ExpressionRule, Kind, Role, Row, StatementRule};
use crate::types::Ty;
use crate::{Feature, Options};

pub(crate) struct Swarm {
    enabled: [bool; Feature::ALL.len()],
    pub(crate) statements: Lottery<StatementRule>,
    /// By [`Kind`].
    expressions: [Lottery<ExpressionRule>; 5],
}

impl Swarm {
    pub(crate) fn draw(choices: &mut Choices<'_>, options: &Options) -> Self {
        let mut swarm = Self {
            enabled: [false; Feature::ALL.len()],
            statements: Lottery::new(),
            expressions: std::array::from_fn(|_| Lottery::new()),
        };
        for (position, &feature) in Feature::ALL.iter().enumerate() {
            if position % 63 == 0 {
                choices.next_record();
            }
            let row = feature.row();
            let drawn = 255 - choices.byte() < odds(row, options.dialect);
            let boost = choices.pick(&[2, 2, 2, 1, 1, 3, 4, 6]);
            let is_open = feature <= Feature::Interfaces || swarm.has(Feature::Interfaces);
            if is_open && options.features.forced(feature).unwrap_or(drawn) {
                swarm.enable(feature, boost);
            }
        }
        swarm
    }

    fn enable(&mut self, feature: Feature, boost: u32) {
        self.enabled[feature as usize] = true;
        match &feature.row().role {
            Role::Variation => {}
            Role::Statement(rule) => self.statements.add(rule, rule.weight * boost),
            Role::Expression(rule) => {
                for &kind in rule.kinds {
                    self.expressions[kind as usize].add(rule, rule.weight * boost);
                }
            }
        }
    }

    pub(crate) fn has(&self, feature: Feature) -> bool {
        self.enabled[feature as usize]
    }

    pub(crate) fn expressions(&self, ty: Ty) -> &Lottery<ExpressionRule> {
        let kind = match ty {
            Ty::Numeric(Scalar::Bool, _) => Kind::Bool,
            Ty::Numeric(Scalar::Int | Scalar::Uint, _) => Kind::Integer,
            Ty::Numeric(Scalar::Float, _) => Kind::Float,
            Ty::Numeric(..) => Kind::Sized,
            Ty::Aggregate(_) => Kind::Struct,
        };
        &self.expressions[kind as usize]
    }
}

/// In how many cases out of 256 a feature is enabled.
fn odds(row: &Row, dialect: Dialect) -> u32 {
    let repertoire = dialect.repertoire();
    if row.risks.iter().any(|&pitfall| repertoire.refuses(pitfall)) {
        1
    } else if row.risks.iter().any(|&pitfall| repertoire.miscompiles(pitfall)) {
        6
    } else {
        row.share * 256 / 100
    }
}

/// Rules, each with the sum of the weights up to and including its own.
pub(crate) struct Lottery<Rule: 'static>(Vec<(u32, &'static Rule)>);

impl<Rule> Lottery<Rule> {
    fn new() -> Self {
        Self(Vec::with_capacity(32))
    }

    fn total(&self) -> u32 {
        self.0.last().map_or(0, |&(total, _)| total)
    }

    fn add(&mut self, rule: &'static Rule, weight: u32) {
        self.0.push((self.total() + weight, rule));
    }

    pub(crate) fn draw(&self, choices: &mut Choices<'_>) -> Option<&'static Rule> {
        let ticket = choices.below(self.total().max(1));
        self.0.iter().find(|&&(total, _)| ticket < total).map(|&(_, rule)| rule)
    }
}
