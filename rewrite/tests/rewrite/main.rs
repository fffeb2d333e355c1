//! Rewrites through their public interface.

mod generated;
