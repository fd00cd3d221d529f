// How many racks do these slices need? And which are the most worth running on two part-used racks?

#include <iostream>
#include <string>
#include <vector>

#include <rackfit/pack/cheapest.hpp>
#include <rackfit/pack/pack.hpp>
#include <rackfit/pack/subset.hpp>

int main() {
    struct slice {
        std::string job;
        int nodes;
        int worth;
    };
    const std::vector<slice> slices{{"train", 9, 20}, {"tune", 7, 9},  {"rollout", 6, 8},
                                    {"serve", 5, 12}, {"embed", 5, 4}, {"eval", 4, 6}};

    const auto packed = rackfit::pack(slices, 18, {}, &slice::nodes);
    if (!packed) return 1;
    for (const auto& rack : packed->contents()) {
        for (const auto at : rack) std::cout << slices[at].job << ' ';
        std::cout << '\n';
    }
    std::cout << packed->bins_used << " racks, of at least " << packed->lower_bound << '\n';

    const auto free_nodes = rackfit::bin_set::listed(std::vector{11, 13});
    const auto chosen = pack_most_value(slices, free_nodes, &slice::worth, {}, &slice::nodes);
    if (!chosen) return 1;
    std::cout << "a worth of " << chosen->value << " fits now\n";

    const std::vector<rackfit::bin_kind> machines{{.capacity = {18}, .price = 10, .count = 1},
                                                  {.capacity = {9}, .price = 6}};
    const rackfit::packing_rules rules{.apart = {{0, 3}}};  // Training and serving.
    const auto bought = pack_cheapest(slices, machines, {.rules = rules}, &slice::nodes);
    if (!bought) return 1;
    std::cout << "the cheapest machines cost " << bought->price << '\n';
    return packed->bins_used == 2 && chosen->value == 46 && bought->price == 22 ? 0 : 1;
}
