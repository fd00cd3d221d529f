#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <rackfit/cluster/detail/node_index.hpp>
#include <rackfit/core/detail/hash_index.hpp>
#include <rackfit/core/detail/once_box.hpp>
#include <rackfit/core/detail/prefetch.hpp>
#include <rackfit/model/job.hpp>

namespace rackfit::detail {

/// Jobs in numbered slots, found by identifier. A node refers to its job by slot.
///
/// A `basic_job` spans ten cache lines, and writing one for every commit would halve the speed of a
/// large cluster. So the usual job, which has a bare request and lies in one leaf, is kept *in
/// brief*: its identifier and a word of nodes, with its terms apart if it has any. It is written
/// out in full only when somebody first reads it, and that copy is kept until the job ends.
///
/// Vacant slots make a stack, so the next one is still in the cache, and undoing changes in reverse
/// puts every job back where it was. The storage of jobs that end is used again, so churn allocates
/// nothing but for those first reads and, in a transaction, for jobs that are not in brief.
template <key JobId>
class job_table {
    static constexpr std::uint32_t none = ~std::uint32_t{0};

    struct entry {
        JobId id{};
        leaf_nodes ranks{};  // Empty unless the job is in brief.
        once_box<basic_job<JobId>> full{};
        std::uint32_t next_vacant = none;
        bool is_live = false;
        bool is_one_slice = false;
        bool has_terms = false;
    };

public:
    /// A job that is out of the table, and can be put back without allocating.
    struct extracted {
        entry job;
        job_terms terms;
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
        entries_[slot].ranks = {};
        return job;
    }

    /// Empty unless the job is in brief.
    [[nodiscard]] const leaf_nodes& brief_ranks(std::uint32_t slot) const noexcept {
        return entries_[slot].ranks;
    }

    /// Both return the job's slot. If they throw, the table has the jobs that it had.
    std::uint32_t add_in_brief(const JobId& id, const leaf_nodes& ranks, bool is_one_slice,
                               const job_terms& terms) {
        entry& added = next_vacant(id);
        added.has_terms = terms != job_terms{};
        if (added.has_terms) {
            if (terms_.size() <= first_vacant_) terms_.resize(entries_.size());
            terms_[first_vacant_] = terms;
        }
        added.ranks = ranks;
        added.is_one_slice = is_one_slice;
        return activate();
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
        added.ranks = {};
        added.has_terms = false;
        return activate();
    }

    void erase(std::uint32_t slot) noexcept {
        entry& gone = deactivate(slot);
        if (gone.has_terms) prefetch(terms_[slot]);  // For the next job.
        if (gone.full.get() == nullptr) return;
        if (gone.ranks.empty() && unused_.size() < unused_.capacity())
            unused_.push_back(std::move(gone.full));
        gone.full = {};
    }

    [[nodiscard]] extracted extract(std::uint32_t slot) noexcept {
        job_terms terms = entries_[slot].has_terms ? std::move(terms_[slot]) : job_terms{};
        return {std::move(deactivate(slot)), std::move(terms)};
    }

    /// Returns its slot. \pre All later changes have been undone.
    std::uint32_t put_back(extracted&& job) noexcept {
        if (job.job.has_terms) terms_[first_vacant_] = std::move(job.terms);
        job.job.next_vacant = entries_[first_vacant_].next_vacant;
        entries_[first_vacant_] = std::move(job.job);
        return activate();
    }

private:
    [[nodiscard]] static std::size_t hash(const JobId& id) { return std::hash<JobId>{}(id); }

    [[nodiscard]] basic_job<JobId> in_full(std::uint32_t slot) const {
        const entry& brief = entries_[slot];
        basic_job<JobId> job{.id = brief.id, .roles = role_list(1)};
        if (brief.has_terms) job.terms = terms_[slot];
        placement& role = job.roles.front();
        brief.ranks.for_each([&](node_id node) { role.nodes.push_back(node); });
        role.request.nodes = size32(role.nodes);
        role.request.slice = brief.is_one_slice ? role.request.nodes : 1;
        return job;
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

    std::uint32_t activate() noexcept {
        entry& taken = entries_[first_vacant_];
        index_.insert(hash(taken.id), first_vacant_);
        // Most hosts number their jobs in turn.
        if constexpr (std::integral<JobId>) index_.expect(hash(taken.id) + 1);
        taken.is_live = true;
        ++size_;
        return std::exchange(first_vacant_, taken.next_vacant);
    }

    entry& deactivate(std::uint32_t slot) noexcept {
        entry& freed = entries_[slot];
        index_.erase(hash(freed.id), slot);
        freed.next_vacant = std::exchange(first_vacant_, slot);
        freed.is_live = false;
        --size_;
        return freed;
    }

    std::vector<entry> entries_;
    std::vector<job_terms> terms_;
    std::vector<once_box<basic_job<JobId>>> unused_;
    hash_index index_;
    std::uint32_t first_vacant_ = none;
    std::size_t size_ = 0;
};

}  // namespace rackfit::detail
