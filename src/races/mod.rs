//! Who needs what another makes, given a plan.
