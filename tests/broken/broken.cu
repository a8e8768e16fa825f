/* The list of broken sorts, and of the sound ones that they were made from, for one target. */
#include "tests/broken/counting.cuh"
#include "tests/broken/histogram.cuh"
#include "tests/broken/network.cuh"
#include "tests/broken/selection.cuh"
#include "tests/broken/split.cuh"

namespace sb::SB_TARGET::broken {

SB_SORT(broken)
[] = {
    network::sort<network::none>("sound-network"),
    network::sort<network::pad_flt_max>("pad-flt-max"),
    network::sort<network::pad_infinity>("pad-infinity"),
    network::sort<network::pad_leaks_value>("pad-leaks-value"),
    network::sort<network::pad_not_mirrored>("pad-not-mirrored"),
    network::sort<network::nan_stops_network>("nan-stops-network"),
    network::sort<network::flushes_subnormals>("flushes-subnormals"),
    network::sort<network::tie_overwrites>("tie-overwrites"),
    network::sort<network::missing_comparator>("missing-comparator"),
    network::sort<network::missing_barrier>("missing-barrier"),
    network::sort<network::trusts_lockstep>("trusts-lockstep"),
    counting::sort<counting::none>("sound-counting"),
    counting::sort<counting::nan_sign_by_path>("nan-sign-by-path"),
    counting::sort<counting::half_forgotten>("half-forgotten"),
    counting::sort<counting::descending_by_reversal>("descending-by-reversal"),
    counting::sort<counting::zeros_reordered>("zeros-reordered"),
    counting::sort<counting::ties_by_arrival>("ties-by-arrival"),
    counting::sort<counting::path_off_by_one>("path-off-by-one"),
    counting::sort<counting::grid_of_65535>("grid-of-65535"),
    counting::sort<counting::first_offset_zero>("first-offset-zero"),
    counting::sort<counting::stops_at_empty>("stops-at-empty"),
    counting::sort<counting::last_offset_unset>("last-offset-unset"),
    counting::sort<counting::copies_gaps>("copies-gaps"),
    counting::sort<counting::write_past_end>("write-past-end"),
    counting::sort<counting::read_past_end>("read-past-end"),
    counting::sort<counting::read_before_start>("read-before-start"),
    counting::sort<counting::assumes_alignment>("assumes-alignment"),
    counting::sort<counting::null_values>("null-values"),
    counting::sort<counting::shared_host_state>("shared-host-state"),
    counting::sort<counting::waits_for_ever>("waits-for-ever"),
    split::sort<split::none>("sound-split"),
    split::sort<split::mask_overflows>("mask-overflows"),
    split::sort<split::empty_range>("empty-range"),
    split::sort<split::digit_passes_end>("digit-passes-end"),
    split::sort<split::places_of_12_bits>("places-of-12-bits"),
    split::sort<split::ballot_of_32_bits>("ballot-of-32-bits"),
    split::sort<split::partial_warp_dropped>("partial-warp-dropped"),
    split::sort<split::scratch_assumed_zero>("scratch-assumed-zero"),
    split::sort<split::scratch_unchecked>("scratch-unchecked"),
    split::sort<split::scratch_understated>("scratch-understated"),
    split::sort<split::changes_input>("changes-input"),
    selection::sort<selection::none>("sound-selection"),
    selection::sort<selection::index_from_buffer>("index-from-buffer"),
    selection::sort<selection::index_half_written>("index-half-written"),
    selection::sort<selection::keys_not_wanted>("keys-not-wanted"),
    selection::sort<selection::short_row_unfilled>("short-row-unfilled"),
    selection::sort<selection::k_up_to_32>("k-up-to-32"),
    selection::sort<selection::last_tie_wins>("last-tie-wins"),
    selection::sort<selection::kth_taken_twice>("kth-taken-twice"),
    selection::sort<selection::overfull_bin>("overfull-bin"),
    selection::sort<selection::wrong_buffer>("wrong-buffer"),
    selection::sort<selection::in_place_unsaved>("in-place-unsaved"),
    selection::sort<selection::ignores_pitch>("ignores-pitch"),
    selection::sort<selection::ignores_count>("ignores-count"),
#if defined(SB_FOR_EMU32) || defined(SB_FOR_EMU64)
    /* A GPU might never come back from the first, and hides the second from another runtime. */
    counting::sort<counting::divergent_barrier>("divergent-barrier"),
    counting::sort<counting::ignores_launch_failure>("ignores-launch-failure"),
#else
    histogram::sort<histogram::none>("sound-histogram"),
    histogram::sort<histogram::offsets_of_32_bits>("offsets-of-32-bits"),
#endif
    {},
};

} // namespace sb::SB_TARGET::broken
