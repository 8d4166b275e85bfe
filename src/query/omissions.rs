//! The gaps of a plan, in the form that `compare` takes.

use crate::coder::Site;
use crate::order::plan::Plan;
use crate::source::Span;

pub struct Omission {
    pub span: Option<Span>,
    pub reason: String,
}

pub(super) fn of_plan(plan: &Plan, sites: &[Site]) -> Vec<Omission> {
    let gaps = super::gaps::of_plan(plan, sites).into_iter();
    gaps.map(|gap| Omission { span: Some(gap.span), reason: gap.message }).collect()
}
