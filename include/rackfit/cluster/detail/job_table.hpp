#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/core/detail/hash_index.hpp>
#include <rackfit/core/detail/once_box.hpp>
#include <rackfit/core/detail/prefetch.hpp>
#include <rackfit/model/expected_stay.hpp>
#include <rackfit/rules/detail/index/node_index.hpp>
#include <rackfit/rules/detail/plain_request.hpp>

namespace rackfit::detail {

/// The nodes of a placement that can be kept in brief: they are all ranks, in ascending order and
/// in one leaf, and its request has no more than sizes, a duration and a selector. Otherwise none.
[[nodiscard]] inline leaf_nodes brief_ranks_of(const tree& shape, const placement& placed) {
    const request& wanted = placed.request;
    if (!is_simple(shape, wanted) || wanted.spares > 0 || wanted.portion || !wanted.hold.empty() ||
        !wanted.hold_owner.empty() || placed.nodes.size() != wanted.nodes ||
        !placed.spares.empty() || !placed.gpus.empty() ||
        !shape.nodes().contains(placed.nodes[0])) {
        return {};
    }
    leaf_nodes ranks{to_index(placed.nodes[0])};
    const node_range leaf = shape.nodes(shape.leaf_of(placed.nodes[0]));
    const std::uint32_t width = std::min(leaf.last() - ranks.first, word_bits);
    for (const node_id node : placed.nodes) {
        const std::uint32_t offset = to_index(node) - ranks.first;
        if (offset >= width || bit(offset) <= ranks.bits) return {};
        ranks.bits |= bit(offset);
    }
    return ranks;
}

/// What a job in brief may have besides its nodes.
struct brief_details {
    job_terms terms{};
    seconds duration{};
    std::shared_ptr<const rackfit::selector> selector{};  ///< Null for the default.
};

/// The selectors of the latest jobs, so that the many jobs of a partition share one.
class recent_selectors {
public:
    [[nodiscard, gnu::noinline]] std::shared_ptr<const selector> share(const selector& rule) {
        for (const auto& known : kept_) {
            if (known && *known == rule) return known;
        }
        return kept_[next_++ % kept_.size()] = std::make_shared<const selector>(rule);
    }

private:
    std::array<std::shared_ptr<const selector>, 32> kept_;
    std::size_t next_ = 0;
};

/// Jobs in numbered slots, found by identifier. A node refers to its job by slot.
///
/// A `basic_job` spans ten cache lines, and writing one for every commit would halve the speed of a
/// large cluster. So the usual job, which has a simple request and lies in one leaf, is kept *in
/// brief*: its identifier and a word of nodes, with its details apart if it has any. It is written
/// out in full only when the host first reads it, and that copy is kept until the job ends. The
/// planners write what they need into storage of their own.
///
/// Vacant slots make a stack, so the next one is still in the cache, and undoing changes in reverse
/// puts every job back where it was. The storage of jobs that end is used again, so churn allocates
/// nothing but for those first reads and, in a transaction, for jobs that are not in brief.
template <key JobId>
class job_table {
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    struct entry {
        JobId id{};
        once_box<basic_job<JobId>> full{};
        std::uint64_t ranks = 0;     // As in `leaf_nodes`; 0 unless the job is in brief.
        std::uint32_t first = none;  // Likewise; but in a vacant slot, the next that is.
        std::uint8_t slice = 1;
        bool is_live = false;
        bool has_details = false;
    };

public:
    /// A job that is out of the table, and can be put back without allocating.
    struct extracted {
        entry job;
        brief_details details;
    };

    class iterator {
    public:
        using value_type = basic_job<JobId>;
        using reference = const value_type&;
        using pointer = const value_type*;
        using difference_type = std::ptrdiff_t;
        using iterator_category = std::forward_iterator_tag;

        iterator() = default;
        iterator(const job_table* table, std::uint32_t slot) noexcept : table_{table}, slot_{slot} {
            while (slot_ != table->entries_.size() && !table->entries_[slot_].is_live) ++slot_;
        }

        reference operator*() const { return table_->at(slot_); }
        pointer operator->() const { return &**this; }
        iterator& operator++() noexcept { return *this = iterator{table_, slot_ + 1}; }
        iterator operator++(int) noexcept { return std::exchange(*this, std::next(*this)); }
        friend bool operator==(iterator, iterator) = default;

    private:
        const job_table* table_ = nullptr;
        std::uint32_t slot_ = 0;
    };

    [[nodiscard]] iterator begin() const noexcept { return {this, 0}; }
    [[nodiscard]] iterator end() const noexcept { return {this, size32(entries_)}; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

    /// The slots are numbered below this, and the next job's is at most this.
    [[nodiscard]] std::uint32_t slots() const noexcept { return size32(entries_); }
    [[nodiscard]] bool is_live(std::uint32_t slot) const noexcept { return entries_[slot].is_live; }
    [[nodiscard]] const JobId& id(std::uint32_t slot) const noexcept { return entries_[slot].id; }

    [[nodiscard]] std::optional<std::uint32_t> find(const JobId& id) const {
        return index_.find(hash(id), [&](std::uint32_t slot) { return entries_[slot].id == id; });
    }

    [[nodiscard]] const basic_job<JobId>& at(std::uint32_t slot) const {
        return entries_[slot].full.get_or_make([&] { return in_full(slot); });
    }

    /// Starts to load what a later `find` of the job will read.
    void expect(std::uint32_t slot) const { index_.expect(hash(entries_[slot].id)); }

    /// The job is in full from now on. It can throw only if it was not.
    [[nodiscard]] basic_job<JobId>& edit(std::uint32_t slot) {
        basic_job<JobId>& job = entries_[slot].full.get_or_make([&] { return in_full(slot); });
        entries_[slot].ranks = 0;
        return job;
    }

    /// The job, if it has been written out in full. Otherwise null.
    [[nodiscard]] const basic_job<JobId>* stored(std::uint32_t slot) const noexcept {
        return entries_[slot].full.get();
    }

    [[nodiscard]] const job_terms& terms(std::uint32_t slot) const noexcept {
        return entries_[slot].ranks == 0 ? stored(slot)->terms : details(slot).terms;
    }

    /// Empty unless the job is in brief. The next three are only for one that is.
    [[nodiscard]] leaf_nodes brief_ranks(std::uint32_t slot) const noexcept {
        return {entries_[slot].first, entries_[slot].ranks};
    }

    [[nodiscard]] std::uint32_t slice(std::uint32_t slot) const noexcept {
        return entries_[slot].slice;
    }

    [[nodiscard]] const brief_details& details(std::uint32_t slot) const noexcept {
        return entries_[slot].has_details ? details_[slot] : no_details_;
    }

    /// `job` is the default, or has been written by this before.
    void write_out(std::uint32_t slot, basic_job<JobId>& job) const {
        const auto& [terms, duration, rule] = details(slot);
        job.id = entries_[slot].id;
        job.terms = terms;
        placement& role =
            job.roles.empty() ? job.roles.emplace_back(defaulted<placement>{}) : job.roles.front();
        role.nodes.resize_for_overwrite(count_bits(entries_[slot].ranks));
        brief_ranks(slot).for_each([next = role.nodes.data()](node_id n) mutable { *next++ = n; });
        role.request.nodes = size32(role.nodes);
        role.request.slice = slice(slot);
        role.request.duration = duration;
        if (rule || !role.request.selector.empty())
            role.request.selector = rule ? *rule : selector{};
    }

    /// Only the first call for a job can throw, and then nothing has changed.
    void swap_terms(std::uint32_t slot, job_terms& other) {
        if (stored(slot) == nullptr && !entries_[slot].has_details) {
            room_for_details(slot) = {};
            entries_[slot].has_details = true;
        }
        std::swap(stored(slot) == nullptr ? details_[slot].terms : edit(slot).terms, other);
    }

    /// Both return the job's slot. If they throw, the table has the jobs that it had.
    std::uint32_t add_in_brief(const JobId& id, const request& wanted, const leaf_nodes& ranks,
                               const job_terms& terms) {
        entry& added = next_vacant(id);
        added.has_details = wanted.duration || terms != job_terms{} || !wanted.selector.empty();
        if (added.has_details) {
            brief_details& own = room_for_details(first_vacant_);
            own.terms = terms;
            own.duration = wanted.duration;
            own.selector = wanted.selector.empty() ? nullptr : selectors_.share(wanted.selector);
        }
        added.ranks = ranks.bits;
        added.slice = static_cast<std::uint8_t>(wanted.slice);
        return activate(ranks.first);
    }

    std::uint32_t add(const JobId& id, std::span<const placement> roles, const job_terms& terms) {
        entry& added = next_vacant(id);
        if (unused_.empty()) {
            unused_.reserve(entries_.capacity());
            unused_.emplace_back(std::make_unique<basic_job<JobId>>());
        }
        basic_job<JobId>& job = *unused_.back().get();
        job.id = id;
        job.terms = terms;
        job.roles.resize(roles.size());
        std::copy(roles.begin(), roles.end(), job.roles.begin());
        added.full = std::move(unused_.back());
        unused_.pop_back();
        added.ranks = 0;
        added.has_details = false;
        return activate();
    }

    void erase(std::uint32_t slot) noexcept {
        entry& gone = deactivate(slot);
        if (gone.has_details) prefetch(details_[slot]);  // For the next job.
        if (gone.full.get() == nullptr) return;
        if (gone.ranks == 0 && unused_.size() < unused_.capacity())
            unused_.push_back(std::move(gone.full));
        gone.full = {};
    }

    [[nodiscard]] extracted extract(std::uint32_t slot) noexcept {
        extracted out{{}, entries_[slot].has_details ? std::move(details_[slot]) : brief_details{}};
        const std::uint32_t first = entries_[slot].first;
        out.job = std::move(deactivate(slot));
        out.job.first = first;
        return out;
    }

    /// Returns its slot. \pre All later changes have been undone.
    std::uint32_t put_back(extracted&& job) noexcept {
        if (job.job.has_details) details_[first_vacant_] = std::move(job.details);
        const std::uint32_t first = std::exchange(job.job.first, entries_[first_vacant_].first);
        entries_[first_vacant_] = std::move(job.job);
        return activate(first);
    }

private:
    [[nodiscard]] static std::size_t hash(const JobId& id) { return std::hash<JobId>{}(id); }

    [[nodiscard, gnu::noinline]] basic_job<JobId> in_full(std::uint32_t slot) const {
        basic_job<JobId> job = defaulted<basic_job<JobId>>{};
        write_out(slot, job);
        return job;
    }

    /// They are most of a cluster's memory, so they grow by a quarter and not by doubling.
    brief_details& room_for_details(std::uint32_t slot) {
        if (slot >= details_.size()) {
            details_.reserve(entries_.size() + entries_.size() / 4);
            details_.resize(details_.capacity());
        }
        return details_[slot];
    }

    entry& next_vacant(const JobId& id) {
        if (first_vacant_ == none) {
            index_.reserve(entries_.size() + 1);
            entries_.emplace_back();
            first_vacant_ = size32(entries_) - 1;
        }
        entries_[first_vacant_].id = id;
        return entries_[first_vacant_];
    }

    std::uint32_t activate(std::uint32_t first_node = 0) noexcept {
        entry& taken = entries_[first_vacant_];
        index_.insert(hash(taken.id), first_vacant_);
        // Most hosts number their jobs in turn.
        if constexpr (std::integral<JobId>) index_.expect(hash(taken.id) + 1);
        taken.is_live = true;
        ++size_;
        return std::exchange(first_vacant_, std::exchange(taken.first, first_node));
    }

    entry& deactivate(std::uint32_t slot) noexcept {
        entry& freed = entries_[slot];
        index_.erase(hash(freed.id), slot);
        freed.first = std::exchange(first_vacant_, slot);
        freed.is_live = false;
        --size_;
        return freed;
    }

    std::vector<entry> entries_;
    std::vector<brief_details> details_;
    brief_details no_details_;
    recent_selectors selectors_;
    std::vector<once_box<basic_job<JobId>>> unused_;
    hash_index index_;
    std::uint32_t first_vacant_ = none;
    std::size_t size_ = 0;
};

}  // namespace rackfit::detail
