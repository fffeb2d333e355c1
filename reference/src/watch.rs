//! A run that an observer watches. It sees a large group 64 lanes at a time.

use hlslsmith_hlsl::Span;
use hlslsmith_hlsl::typed::{Expr, Stmt};
use hlslsmith_machine::{Crowd, Evaluate, Lanes, Outcome, Value, Wide};

use crate::eval::evaluate;
use crate::{Observer, Source};

pub(crate) struct Watched<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) observer: &'a mut dyn Observer<Lanes>,
}

impl Evaluate for Watched<'_> {
    fn on_lanes(&mut self, lanes: &mut Lanes) -> Outcome<Lanes> {
        self.observer.start(lanes.first(), lanes.awake());
        evaluate(self.source.program, lanes, self.source.settings, Some(self.observer))
    }

    fn on_crowd(&mut self, crowd: &mut Crowd) -> Outcome<Crowd> {
        let mut observer = InParts { parts: crowd.parts().collect(), observer: self.observer };
        evaluate(self.source.program, crowd, self.source.settings, Some(&mut observer))
    }

    fn restart(&mut self) {
        self.observer.restart();
    }
}

struct InParts<'a> {
    /// See [`Crowd::parts`].
    parts: Vec<(u32, u64)>,
    observer: &'a mut dyn Observer<Lanes>,
}

impl InParts<'_> {
    fn each(&mut self, lanes: Wide, tell: impl Fn(&mut dyn Observer<Lanes>, usize, u64)) {
        for (part, (&(first, awake), lanes)) in self.parts.iter().zip(lanes.0).enumerate() {
            if lanes != 0 {
                self.observer.start(first, awake);
                tell(self.observer, part, lanes);
            }
        }
    }
}

impl Observer<Crowd> for InParts<'_> {
    fn statement(&mut self, statement: &Stmt, lanes: Wide) {
        self.each(lanes, |observer, _, lanes| observer.statement(statement, lanes));
    }

    fn value(&mut self, expression: &Expr, components: &[Value<Crowd>], lanes: Wide) {
        self.each(lanes, |observer, part, lanes| {
            let own: Vec<_> = components.iter().map(|component| component.part(part)).collect();
            observer.value(expression, &own, lanes);
        });
    }

    fn undefined(&mut self, span: Span, reason: &'static str, lanes: Wide) {
        self.each(lanes, |observer, _, lanes| observer.undefined(span, reason, lanes));
    }
}
