#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <string_view>
#include <vector>

#include <rackfit/pack/bound.hpp>
#include <rackfit/pack/cheapest.hpp>
#include <rackfit/pack/greedy.hpp>
#include <rackfit/pack/pack.hpp>
#include <rackfit/pack/subset.hpp>

#include "protocol.hpp"

namespace cli {
namespace {

using amounts = std::vector<std::int64_t>;

/// An array of numbers. A lone number stands for an array of one.
amounts read_amounts(const field& value) {
    if (value.value().is_number()) return {value.whole(0, rackfit::max_size)};
    amounts all;
    value.for_each([&](const field& each) { all.push_back(each.whole(0, rackfit::max_size)); });
    return all;
}

std::vector<amounts> read_size_list(const field& value) {
    if (value.value().size() > rackfit::max_items)
        value.fail("must be at most ", rackfit::max_items);
    std::vector<amounts> all;
    value.for_each([&](const field& each) { all.push_back(read_amounts(each)); });
    return all;
}

rackfit::bin_set read_bin_set(record& message) {
    const auto count = message.find("bin_count");
    if (const auto listed = message.find("capacities")) {
        for (const auto& other : {count, message.find("capacity")}) {
            if (other) other->fail("cannot go with a list of bins");
        }
        return rackfit::bin_set::listed(read_size_list(*listed));
    }
    const amounts capacity = read_amounts(message["capacity"]);
    return count ? rackfit::bin_set::copies(count->count(), capacity) : capacity;
}

std::vector<std::uint32_t> read_positions(const field& list) {
    std::vector<std::uint32_t> all;
    list.for_each([&](const field& each) { all.push_back(each.count()); });
    return all;
}

rackfit::packing_rules read_packing_rules(record& message) {
    rackfit::packing_rules rules;
    if (const auto list = message.find("only_in")) {
        list->for_each([&](const field& each) {
            record members{each};
            rules.only_in.push_back(
                {read_positions(members["items"]), read_positions(members["bins"])});
            members.finish();
        });
    }
    if (const auto list = message.find("apart"))
        list->for_each([&](const field& each) { rules.apart.push_back(read_positions(each)); });
    return rules;
}

std::vector<rackfit::bin_kind> read_bin_kinds(const field& list) {
    std::vector<rackfit::bin_kind> kinds;
    list.for_each([&](const field& each) {
        record members{each};
        rackfit::bin_kind& kind =
            kinds.emplace_back(rackfit::bin_kind{read_amounts(members["capacity"])});
        members.read("price", kind.price, &field::whole, 0, rackfit::max_price);
        members.read("count", kind.count, &field::count, 0U);
        members.finish();
    });
    return kinds;
}

/// With a time limit and no budget, only the time counts.
rackfit::budget read_pack_budget(record& message) {
    using clock = std::chrono::steady_clock;
    rackfit::budget allowed;
    if (const auto limit = message.find("time_limit_ms")) {
        const std::chrono::milliseconds time{limit->whole(0, std::int64_t{1} << 40)};
        allowed.stop = [deadline = clock::now() + time] { return clock::now() >= deadline; };
        allowed.work = std::numeric_limits<std::uint64_t>::max();
    }
    message.read("budget", allowed.work, read_work);
    return allowed;
}

std::optional<rackfit::greedy_options> read_greedy_options(record& message) {
    using enum rackfit::fit_rule;
    using enum rackfit::item_order;
    const auto rule = message.find("rule");
    const auto order = message.find("order");
    if (order && !rule) order->fail("needs a rule");
    if (!rule) return std::nullopt;
    for (const std::string_view key : {"values", "budget", "time_limit_ms", "only_in", "apart"}) {
        if (const auto other = message.find(key)) other->fail("is for a search, not for a rule");
    }
    rackfit::greedy_options how{rule->one_of<rackfit::fit_rule>({{"first", first},
                                                                 {"best", best},
                                                                 {"worst", worst},
                                                                 {"dot_product", dot_product},
                                                                 {"norm", norm}})};
    if (order) {
        how.order = order->one_of<rackfit::item_order>(
            {{"given", given}, {"decreasing", decreasing}, {"by_bin", by_bin}});
    }
    return how;
}

json write_pack_error(const rackfit::pack_error& fault) {
    json reply = failure(fault);
    io::put(reply, "item", fault.item());
    return reply;
}

json write_packing(const rackfit::packing& packed, bool is_optimal) {
    json reply = success();
    reply["bins"] = packed.contents();
    reply["bins_used"] = packed.bins_used;
    reply["optimal"] = is_optimal;
    return reply;
}

json write_fewest(const rackfit::result<rackfit::bounded_packing, rackfit::pack_error>& packed) {
    if (!packed) return write_pack_error(packed.error());
    json reply = write_packing(*packed, packed->optimal);
    reply["lower_bound"] = packed->lower_bound;
    return reply;
}

json answer_by_rule(const std::vector<amounts>& items, const rackfit::bin_set& bins,
                    rackfit::greedy_options how) {
    const auto packed = pack_greedily(items, bins, how);
    if (!packed) return write_pack_error(packed.error());
    const std::uint32_t bound = bins_lower_bound(items, bins, {.budget = {.work = 0}}).value();
    return write_fewest(rackfit::bounded_packing{*packed, bound, packed->bins_used == bound});
}

json answer_with_subset(const std::vector<amounts>& items, const rackfit::bin_set& bins,
                        const field& given_values, const rackfit::subset_options& options) {
    const amounts values = read_amounts(given_values);
    if (values.size() != items.size()) given_values.fail("must have one number for each item");
    const auto chosen = pack_most_value(
        std::views::iota(0U, static_cast<std::uint32_t>(items.size())), bins,
        [&](std::uint32_t at) { return values[at]; }, options,
        [&](std::uint32_t at) -> const amounts& { return items[at]; });
    if (!chosen) return write_pack_error(chosen.error());
    json reply = write_packing(*chosen, chosen->optimal);
    reply["value"] = chosen->value;
    reply["upper_bound"] = chosen->upper_bound;
    json& left_out = reply["left_out"] = json::array();
    for (std::uint32_t item = 0; item < items.size(); ++item) {
        if (chosen->bin_of[item] == rackfit::no_bin) left_out.push_back(item);
    }
    return reply;
}

json answer_with_kinds(const std::vector<amounts>& items,
                       const std::vector<rackfit::bin_kind>& kinds,
                       const rackfit::cheapest_options& options) {
    const auto packed = pack_cheapest(items, kinds, options);
    if (!packed) return write_pack_error(packed.error());
    json reply = write_packing(*packed, packed->optimal);
    reply["kinds"] = packed->kind_of;
    reply["price"] = packed->price;
    reply["lower_bound"] = packed->lower_bound;
    return reply;
}

}  // namespace

json pack_operation(session& /*context*/, record& message) {
    const rackfit::budget allowed = read_pack_budget(message);
    const rackfit::packing_rules rules = read_packing_rules(message);
    if (const auto listed = message.find("kinds")) {
        const std::vector<rackfit::bin_kind> kinds = read_bin_kinds(*listed);
        const std::vector<amounts> items = read_size_list(message["items"]);
        message.finish();
        return answer_with_kinds(items, kinds, {allowed, rules});
    }
    const rackfit::bin_set bins = read_bin_set(message);
    const std::vector<amounts> items = read_size_list(message["items"]);
    const auto how = read_greedy_options(message);
    const auto values = message.find("values");
    message.finish();

    if (how) return answer_by_rule(items, bins, *how);
    if (values) return answer_with_subset(items, bins, *values, {allowed, rules});
    return write_fewest(pack(items, bins, {.budget = allowed, .rules = rules}));
}

}  // namespace cli
