//! Every fault, with the stage in which it strikes.

use super::Strike::{self, Before, Source, Spirv, Tpf};
use super::{Row, back_end, control, data, rare, resources, source, team, types};
use crate::Pass;
use crate::pipeline::{INLINE, LOWER, SPIRV, TPF};

const FOLD: &str = Pass::FoldConstants.name();
const PROPAGATE: &str = Pass::PropagateCopies.name();
const DEAD_BRANCHES: &str = Pass::DeadBranches.name();
const DEAD_CODE: &str = Pass::DeadCode.name();
const UNROLL: &str = Pass::Unroll.name();
const FLATTEN: &str = Pass::Flatten.name();
const LOWER_EXITS: &str = Pass::LowerExits.name();

const fn row(name: &'static str, strike: Strike, description: &'static str) -> Row {
    Row { name, description, is_rare: false, strike }
}

const fn rare(name: &'static str, strike: Strike, description: &'static str) -> Row {
    Row { is_rare: true, ..row(name, strike, description) }
}

pub(super) const TABLE: &[Row] = &[
    row("do-while-continue", Source(source::do_while_continue), "`continue` skips a do-while's condition"),
    row("skipped-iterator", Source(source::skipped_iterator), "`continue` skips a for loop's iterator"),
    row("iterator-twice", Source(source::iterator_twice), "`continue` runs a for loop's iterator twice"),
    row(
        "do-while-tests-first",
        Source(source::do_while_tests_first),
        "a do-while tests before its first trip",
    ),
    row(
        "continue-leaves-switch",
        Source(source::continue_leaves_switch),
        "`continue` in a switch acts as `break`",
    ),
    row(
        "unroll-count-ignored",
        Source(source::unroll_count_ignored),
        "`[unroll(n)]` does not stop after n trips",
    ),
    row(
        "wrong-short-circuit",
        Source(source::wrong_short_circuit),
        "`&&` and `||` follow another dialect's rule",
    ),
    row("lost-copy-out", Source(source::lost_copy_out), "a converted `inout` argument is not copied back"),
    row(
        "target-evaluated-twice",
        Source(source::target_evaluated_twice),
        "`a[i++] += b` runs its index twice",
    ),
    row("postfix-gives-new", Source(source::postfix_gives_new), "`x--` gives the new value"),
    row("sorted-swizzle-store", Source(source::sorted_swizzle_store), "`v.zx = a` stores as `v.xz = a`"),
    row(
        "true-is-minus-one",
        Source(source::true_is_minus_one),
        "a `bool` vector converts to masks, not ones",
    ),
    row(
        "static-not-zeroed",
        Source(source::static_not_zeroed),
        "a static that should start at zero is left unset",
    ),
    row(
        "initialiser-runs-once",
        Source(source::initialiser_runs_once),
        "a constant initialiser in a loop runs once",
    ),
    row(
        "return-leaves-loop",
        Before(INLINE, control::return_leaves_loop),
        "an inlined `return` only leaves its loop",
    ),
    row(
        "return-leaves-switch",
        Before(INLINE, control::return_leaves_switch),
        "an inlined `return` only leaves its switch",
    ),
    row(
        "dropped-discard",
        Before(INLINE, control::dropped_discard),
        "`discard` in a called function is lost",
    ),
    row(
        "continue-in-iterator-call",
        Before(INLINE, control::continue_in_iterator_call),
        "`continue` acts as `break` in a function that an iterator calls",
    ),
    row(
        "division-by-shift",
        Before(FOLD, data::division_by_shift),
        "signed division by a power of two rounds down",
    ),
    row(
        "unsigned-comparison",
        Before(FOLD, data::unsigned_comparison),
        "signed constants are compared as unsigned",
    ),
    row("zero-minus", Before(FOLD, data::zero_minus), "`0 - x` folds to `x`"),
    row(
        "first-component",
        Before(FOLD, data::first_component),
        "a vector is folded from its first component",
    ),
    row(
        "stale-after-partial-store",
        Before(PROPAGATE, data::stale_after_partial_store),
        "a copy outlives a store to part of it",
    ),
    row(
        "stale-after-indexed-store",
        Before(PROPAGATE, data::stale_after_indexed_store),
        "a known element outlives a store at a run-time index",
    ),
    row(
        "stale-after-switch-in-loop",
        Before(PROPAGATE, data::stale_after_switch_in_loop),
        "a copy outlives a write in a switch in a loop",
    ),
    row(
        "stale-source",
        Before(PROPAGATE, data::stale_source),
        "a copy is read from a source that has changed",
    ),
    row(
        "one-body-switch-deleted",
        Before(DEAD_BRANCHES, control::one_body_switch_deleted),
        "a switch with one body is deleted",
    ),
    row(
        "single-trip-ignores-continue",
        Before(DEAD_BRANCHES, control::single_trip_ignores_continue),
        "a body that ends in `break` runs once, despite its `continue`",
    ),
    row(
        "final-break-dropped",
        Before(DEAD_BRANCHES, control::final_break_dropped),
        "`break` at the end of a loop's body is dropped as if it were `continue`",
    ),
    row(
        "endless-loop-ends-code",
        Before(DEAD_BRANCHES, control::endless_loop_ends_code),
        "the rest of a branch is dropped after a loop with no condition",
    ),
    row(
        "partial-store-kills",
        Before(DEAD_CODE, data::partial_store_kills),
        "a store to part of a vector kills the store to all of it",
    ),
    row(
        "overwritten-past-jump",
        Before(DEAD_CODE, data::overwritten_past_jump),
        "a store dies although a jump may skip the next one",
    ),
    row(
        "indexed-store-kills",
        Before(DEAD_CODE, data::indexed_store_kills),
        "a store at a run-time index kills the store before it",
    ),
    row(
        "no-back-edge",
        Before(DEAD_CODE, data::no_back_edge),
        "a store that only the next trip reads is dropped",
    ),
    row(
        "unroll-drops-last-test",
        Before(UNROLL, control::unroll_drops_last_test),
        "the effects of an unrolled loop's last test are lost",
    ),
    row(
        "unroll-one-trip-short",
        Before(UNROLL, control::unroll_one_trip_short),
        "trips are counted as if `<=` were `<`",
    ),
    row(
        "unroll-continue-leaves",
        Before(UNROLL, control::unroll_continue_leaves),
        "`continue` leaves all the copies",
    ),
    row(
        "unroll-break-continues",
        Before(UNROLL, control::unroll_break_continues),
        "`break` leaves only its own copy",
    ),
    row(
        "flatten-speculates-store",
        Before(FLATTEN, control::flatten_speculates_store),
        "an arm that ends in an array store always runs",
    ),
    row(
        "flatten-arms-interfere",
        Before(FLATTEN, control::flatten_arms_interfere),
        "the second arm sees what the first wrote",
    ),
    row(
        "flatten-forgets-outer-condition",
        Before(FLATTEN, control::flatten_forgets_outer_condition),
        "nested ifs keep only the inner condition",
    ),
    row(
        "exit-flag-not-reset",
        Before(LOWER_EXITS, control::exit_flag_not_reset),
        "an exit's flag stays set on later trips",
    ),
    row(
        "exit-leaves-one-level",
        Before(LOWER_EXITS, control::exit_leaves_one_level),
        "a jump out of several loops leaves only one",
    ),
    row(
        "exit-guards-one-level",
        Before(LOWER_EXITS, control::exit_guards_one_level),
        "a jump out of two ifs is lost",
    ),
    row(
        "register-reused-in-loop",
        Before(TPF, back_end::register_reused_in_loop),
        "a register is reused while the next trip needs it",
    ),
    row(
        "packed-swizzle",
        Before(TPF, back_end::packed_swizzle),
        "a source is not aligned with the write mask",
    ),
    row("lost-fall-through", Before(TPF, back_end::lost_fall_through), "a case does not fall into the next"),
    row("inverted-continuec", Tpf(back_end::inverted_continuec), "`continuec` tests the wrong way"),
    row("lost-negation", Tpf(back_end::lost_negation), "`iadd` loses its negation beside a uniform"),
    row("signed-min-max", Tpf(back_end::signed_min_max), "`umin` and `umax` become `imin` and `imax`"),
    row("too-few-temps", Tpf(back_end::too_few_temps), "`dcl_temps` is one short beside an indexable temp"),
    row(
        "lost-case-label",
        Before(SPIRV, back_end::lost_case_label),
        "of stacked case labels, only the first is kept",
    ),
    row(
        "discard-in-continuing",
        Before(SPIRV, back_end::discard_in_continuing),
        "`discard` in a continue construct is lost",
    ),
    row("swapped-phi", Spirv(back_end::swapped_phi), "two phis exchange the values of one edge"),
    row("logical-shift", Spirv(back_end::logical_shift), "a signed `>>` shifts in zeros"),
    row(
        "switch-without-merge",
        Spirv(back_end::switch_without_merge),
        "`OpSwitch` has no `OpSelectionMerge`",
    ),
    row(
        "swapped-resources",
        Before(LOWER, resources::swapped_resources),
        "two resources of one type trade places",
    ),
    row("swapped-targets", Before(LOWER, resources::swapped_targets), "two render targets trade places"),
    row(
        "group-forgotten",
        Before(LOWER, resources::group_forgotten),
        "`SV_DispatchThreadID` leaves out the group",
    ),
    row(
        "padded-stride",
        Before(LOWER, resources::padded_stride),
        "a structured buffer's elements are padded to 16 bytes",
    ),
    row(
        "counter-off-by-one",
        Before(LOWER, resources::counter_off_by_one),
        "`Consume` and `DecrementCounter` take the count from before",
    ),
    row(
        "aligned-byte-address",
        Before(FOLD, resources::aligned_byte_address),
        "a byte address is taken to be a multiple of 8",
    ),
    row(
        "load-passes-store",
        Before(PROPAGATE, resources::load_passes_store),
        "a load is hoisted over a store to its resource",
    ),
    row(
        "load-leaves-loop",
        Before(PROPAGATE, resources::load_leaves_loop),
        "a load from a writable resource is hoisted out of its loop",
    ),
    row(
        "store-survives-discard",
        Before(DEAD_BRANCHES, resources::store_survives_discard),
        "a discarded pixel goes on storing",
    ),
    row(
        "store-passes-continue",
        Before(DEAD_CODE, resources::store_passes_continue),
        "a store sinks below a `continue`",
    ),
    row(
        "store-passes-discard",
        Before(DEAD_CODE, resources::store_passes_discard),
        "a store sinks below a `discard`",
    ),
    row(
        "store-kills-store",
        Before(DEAD_CODE, resources::store_kills_store),
        "a store to a resource kills the last one, whatever its address",
    ),
    row("lost-level", Before(TPF, resources::lost_level), "`Load` always reads level 0"),
    row("gathers-red", Before(TPF, resources::gathers_red), "every gather reads the first channel"),
    row(
        "lost-sample-offset",
        Before(SPIRV, resources::lost_sample_offset),
        "a sample or a gather loses its offset",
    ),
    row(
        "shared-result",
        Source(source::shared_result),
        "two calls of one function in an argument list share a result",
    ),
    row("void-call-stays", Source(source::void_call_stays), "`return` of a `void` call does not return"),
    row(
        "column-order-ignored",
        Source(types::column_order_ignored),
        "a uniform matrix is always read by rows",
    ),
    row(
        "matrix-swizzle-by-column",
        Source(types::matrix_swizzle_by_column),
        "an `_m` swizzle counts down the columns",
    ),
    row(
        "matrix-only-reshaped",
        Source(types::matrix_only_reshaped),
        "`transpose` and a cast keep a matrix's components in order",
    ),
    row("zero-extended", Source(types::zero_extended), "a signed integer is widened with zeros"),
    row(
        "lost-high-word",
        Source(types::lost_high_word),
        "64-bit sums, products and left shifts keep 32 bits",
    ),
    row(
        "double-through-float",
        Source(types::double_through_float),
        "a conversion to `double` goes through `float`",
    ),
    row("method-on-copy", Source(types::method_on_copy), "a method works on a copy of its object"),
    row(
        "unsigned-bit-field",
        Source(types::unsigned_bit_field),
        "a signed bit-field is read without its sign",
    ),
    row("wave-op-hoisted", Before(FLATTEN, team::hoisted), "a wave operation in an arm runs before its `if`"),
    row(
        "wave-op-sunk",
        Before(INLINE, team::sunk),
        "a wave operation before a `break` or a `return` runs after its loop",
    ),
    row(
        "wave-branches-merged",
        Before(DEAD_BRANCHES, team::merged),
        "two arms with the same wave operation share one",
    ),
    row("lost-barrier", Before(DEAD_CODE, team::lost_barrier), "a barrier is dead code"),
    row(
        "widened-shared-store",
        Before(SPIRV, team::widened_store),
        "a store to shared memory writes the next word back",
    ),
    row(
        "plain-atomic-add",
        Before(LOWER, team::plain_addition),
        "`InterlockedAdd` on shared memory is a load and a store",
    ),
    row(
        "kill-for-demote",
        Before(LOWER, team::kill_for_demote),
        "`discard` ends the lane, which its quad still needs",
    ),
    rare("rare-uniform", Before(LOWER, rare::uniform), "one uniform word in 2^32 reads as zero"),
    rare("rare-sum", Before(FOLD, rare::sum), "one sum in 2^32 becomes zero"),
    rare("rare-copy", Before(INLINE, rare::copy), "one word in 2^32 is copied as zero"),
    rare("rare-product", Before(TPF, rare::product), "one factor in 2^32 gives zero"),
    rare("rare-mask", Before(SPIRV, rare::mask), "`&` gives zero for one operand in 2^32"),
    rare("trip-1000", Before(LOWER, rare::long_loop), "a loop ends as it starts trip 1,000"),
];
