#pragma once

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <vector>

#include <rackfit/defrag/detail/bounds/bin_table.hpp>
#include <rackfit/defrag/detail/bounds/supply.hpp>

namespace rackfit::detail::defrag {

/// A bin that has open pieces: those from `first` to `last`, both included.
struct open_bin {
    std::uint32_t bin;
    std::uint32_t first;
    std::uint32_t last;
    std::uint32_t room;
    std::int64_t useful;
};

/// What is left of a problem when the action of some jobs is decided. The decided part is folded
/// into constants, so a round of the relaxation costs only what is still open.
struct subproblem {
    explicit subproblem(std::pmr::memory_resource* memory)
        : open_jobs{memory}, open_pieces{memory}, options{memory}, open_bins{memory} {}

    choice decided;
    std::int64_t cost = 0;
    size_counts counts;                ///< With only the decided jobs displaced.
    std::vector<std::int64_t> quotas;  ///< What is left of each.
    std::vector<std::int64_t> slots;   ///< By group, in the bins that are not open.

    table<std::uint32_t> open_jobs;
    table<open_piece> open_pieces;
    table<option> options;
    table<open_bin> open_bins;

    /// False if `allowed` leaves some job nothing, or breaks a quota. Where a quota is used up, it
    /// decides that the others stay. O(pieces + bins).
    [[nodiscard]] bool assign(const problem& given, const supply& terms, allowed_actions& allowed) {
        if (!sort_jobs(given, allowed)) return false;
        if (spare_the_rest(given, allowed)) return assign(given, terms, allowed);
        sort_bins(given, terms, allowed);
        return true;
    }

private:
    bool sort_jobs(const problem& given, const allowed_actions& allowed) {
        decided.clear();
        open_jobs.clear();
        open_jobs.reserve(allowed.size());
        quotas.assign(given.quotas.begin(), given.quotas.end());
        for (std::uint32_t job = 0; job < allowed.size(); ++job) {
            if (allowed[job] == action_set{action::stay}) continue;
            if (allowed[job].empty()) return false;
            if (allowed[job].is_open()) {
                open_jobs.push_back(job);
            } else {
                decided.push_back({job, allowed[job].first()});
            }
            if (allowed[job].has(action::stay)) continue;
            for (const std::uint32_t quota : given.occupants[job].quotas) {
                if (--quotas[quota] < 0) return false;
            }
        }
        cost = given.cost_of(decided);
        return true;
    }

    bool spare_the_rest(const problem& given, allowed_actions& allowed) const {
        bool changed = false;
        if (quotas.empty()) return changed;
        for (const std::uint32_t job : open_jobs) {
            const auto is_used_up = [&](std::uint32_t quota) { return quotas[quota] == 0; };
            if (allowed[job].has(action::stay) &&
                std::ranges::any_of(given.occupants[job].quotas, is_used_up)) {
                allowed[job] = action_set{action::stay};
                changed = true;
            }
        }
        return changed;
    }

    void sort_bins(const problem& given, const supply& terms, const allowed_actions& allowed) {
        counts = given.demanded();
        slots.assign(terms.groups ? terms.groups->is_free.size() : 1, 0);
        open_pieces.clear();
        options.clear();
        open_bins.clear();
        open_pieces.reserve(given.pieces.size());
        options.reserve(2 * given.pieces.size());
        open_bins.reserve(given.rooms.size());
        auto next = given.by_bin.begin();
        std::uint32_t shared = 0;
        for (std::uint32_t bin = 0; bin < given.rooms.size(); ++bin) {
            open_bin each{bin, size32(open_pieces), 0, given.rooms[bin], terms.bins[bin].useful};
            for (; next != given.by_bin.end() && given.pieces[*next].bin == bin; ++next) {
                const action_set may = allowed[given.pieces[*next].occupant];
                if (may != action_set{action::stay} && !given.pieces[*next].is_part)
                    add_piece(given, terms, *next, may, each);
            }
            for (; shared < given.shared.size() && given.shared[shared].bin == bin; ++shared)
                add_shared(given, terms, shared, allowed);
            each.room = std::min(each.room, given.largest_bin());
            ++counts.rooms[each.room];
            if (each.first == open_pieces.size()) {
                slots[terms.bins[bin].group] += terms.slots(bin, each.useful);
            } else {
                each.last = size32(open_pieces) - 1;
                open_bins.push_back(each);
            }
        }
    }

    void add_shared(const problem& given, const supply& terms, std::uint32_t number,
                    const allowed_actions& allowed) {
        const auto may = [&](std::uint32_t piece) { return allowed[given.pieces[piece].occupant]; };
        const auto must_stay = [&](std::uint32_t piece) {
            return may(piece) == action_set{action::stay};
        };
        const auto may_stay = [&](std::uint32_t piece) { return may(piece).has(action::stay); };
        const auto& pieces = given.shared[number].pieces;
        if (std::ranges::all_of(pieces, must_stay)) return;
        const std::uint32_t first = size32(options);
        for (std::uint32_t at = 0; const clearing& way : terms.clearings[number]) {
            if (std::ranges::none_of(way.pieces, must_stay))
                options.push_back({{effect::of(way.freed, way.useful)}, at});
            ++at;
        }
        open_pieces.push_back(
            {number, first, size32(options), true, std::ranges::all_of(pieces, may_stay)});
    }

    void add_piece(const problem& given, const supply& terms, std::uint32_t number, action_set may,
                   open_bin& to) {
        const piece& each = given.pieces[number];
        if (may.is_open()) {
            const std::uint32_t first = size32(options);
            for (const action what : all_actions) {
                const std::int64_t adds =
                    what == action::stay ? 0 : effect::of(each.freed, terms.useful[number][what]);
                if (may.has(what)) options.push_back({{adds}, static_cast<std::uint32_t>(what)});
            }
            open_pieces.push_back({number, first, size32(options), false, may.has(action::stay)});
            return;
        }
        to.room += each.freed;
        to.useful += terms.useful[number][may.first()];
        if (may.has(action::move)) counts.items[each.item_size] += each.items;
    }
};

}  // namespace rackfit::detail::defrag
