//! Targets, checks, campaigns, findings and reports of hlslsmith.
