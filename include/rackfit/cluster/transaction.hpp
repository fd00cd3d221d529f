#pragma once

#include <cstddef>
#include <utility>

#include <rackfit/cluster/detail/undoable_state.hpp>
#include <rackfit/topology/topology.hpp>

namespace rackfit {

template <key JobId, labelled_tree Topology>
class basic_cluster;

/// A scope in which changes to a cluster are provisional: they take effect at once, and are undone
/// when it ends, unless `commit` was called. Undoing costs what the changes did.
///
/// Transactions nest, and must end innermost first. What an inner one commits is still undone by an
/// outer one. The cluster must not be moved or assigned to while one is open. Get one from
/// `basic_cluster::transaction`.
template <key JobId>
class [[nodiscard]] basic_transaction {
public:
    basic_transaction(const basic_transaction&) = delete;
    basic_transaction& operator=(const basic_transaction&) = delete;

    /// Undoes the changes, unless the transaction has ended.
    ~basic_transaction() { roll_back(); }

    /// Keeps the changes. It does nothing once the transaction has ended.
    void commit() noexcept {
        if (state_ == nullptr) return;
        RACKFIT_ASSERT(state_->depth() == depth_);
        std::exchange(state_, nullptr)->close();
    }

    /// Undoes the changes now. It does nothing once the transaction has ended.
    void roll_back() noexcept {
        if (state_ != nullptr) state_->roll_back_to(mark_);
        commit();
    }

private:
    template <key Id, labelled_tree Topology>
    friend class basic_cluster;

    explicit basic_transaction(detail::undoable_state<JobId>& undoable_state) noexcept
        : state_{&undoable_state}, mark_{undoable_state.open()}, depth_{undoable_state.depth()} {}

    detail::undoable_state<JobId>* state_;
    std::size_t mark_;
    std::size_t depth_;
};

}  // namespace rackfit
