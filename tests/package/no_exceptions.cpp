// Built with -fno-exceptions -fno-rtti. A template is checked only when it is used, so this uses
// each way to place, and compiled.hpp the cluster whole.

#include <cstdlib>
#include <exception>
#include <string>

#include "every_header.hpp"

#ifdef BOOST_NO_EXCEPTIONS  // Boost then leaves these two to the host.
void boost::throw_exception(const std::exception& /*fault*/) {
    std::abort();
}

void boost::throw_exception(const std::exception& /*fault*/, const source_location& /*place*/) {
    std::abort();
}
#endif

/// An identifier whose move could throw would leave a transaction half undone, so it is no `key`.
struct copied_id {
    copied_id() = default;
    copied_id(const copied_id&) = default;
    copied_id& operator=(const copied_id&) = default;
    friend bool operator==(const copied_id&, const copied_id&) = default;
    std::string text;
};

template <>
struct std::hash<copied_id> {
    std::size_t operator()(const copied_id& id) const noexcept { return id.text.size(); }
};

static_assert(std::regular<copied_id> && !rackfit::key<copied_id>);

int main() {
    rackfit::cluster cluster{rackfit::nvl72(4)};
    const auto placed = place(cluster, {.nodes = 32, .slice = 16}, rackfit::most_free{});
    if (!placed || !cluster.commit(1, *placed)) return 1;
    const auto grown = grow(cluster, *placed, 16);
    if (!grown || !cluster.extend(1, *grown)) return 1;
    const auto repair = plan_repair(cluster, {placed->nodes[0]});
    if (!repair || !commit(cluster, *repair) || !restore(cluster, repair->failed)) return 1;
    if (!carry_over(cluster, cluster.topology())) return 1;
    if (!rackfit::pack(std::vector{9, 9, 9}, 18)) return 1;
    const auto plan = plan_defrag(cluster, rackfit::consolidate{16});
    if (!plan || !commit(cluster, *plan)) return 1;
    const rackfit::request two_racks{.nodes = 20, .slice = 10};
    const bool is_refused = place(cluster, two_racks).status() == rackfit::status::blocked;
    return is_refused && place_blind(cluster, two_racks) ? 0 : 1;
}
