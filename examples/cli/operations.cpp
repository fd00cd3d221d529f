#include <array>

#include "operations.hpp"

namespace cli {

std::span<const operation> operations() noexcept {
    static constexpr auto all = std::to_array<operation>({
        {"version", version_operation, "", "`version`; the `format` of the state file"},
        {"load", load_operation,
         R"(`cluster`, a state. Or `sources`: `[{"text", "name", "host"}]`, with )"
         "`topology`, `levels`, `nvlink_level`, and `follow` to read over the present "
         "state",
         "`warnings`; `pod_groups`; over a state, `changes`: the jobs `started`, "
         "`ended` and `changed`, the nodes `closed` and `opened`, the holds `held` and"
         " `released`, and `stale` plans"},
        {"snapshot", snapshot_operation, "", "`cluster`"},
        {"show", show_operation, "",
         "Counts of nodes by use, in all and for each of `racks`; `jobs`; `taints`; "
         R"(`slices`: `[{"slice", "fit", "stranded"}]`)"},
        {"nodes", nodes_operation, "`nodes` or `domains`, by default all",
         R"(`nodes`: `[{"name", "path", "use", "closed"}]`)"},
        {"list", list_operation, "", "`jobs`, `queue`, `holds` and `plans`, as in the state"},
        {"place", place_operation,
         R"(`describe`; for one rank with a portion, `mix`: `[{"portion", "weight"}]`. )"
         "A job may have `hold_owner`, `bonds`, `replica`, `replica_at_most` and "
         "`selector.unsupported`",
         "`id`; the nodes; `span`, `optimal`, `slowest_link`, `slowest_slice_link`; "
         "with `describe`, the whole `job`"},
        {"commit", commit_operation,
         "A described `job`, with `hold` and `now`; `adopt` records the job as it is, "
         "or replaces it. Or a described `plan`, with `take`",
         ""},
        {"batch", batch_operation,
         "`jobs`, each with a `value`; by default the queue. `now`, `budget`",
         "`placed`: each `id` with its nodes; `waiting`; `value`, `upper_bound`, "
         "`optimal`"},
        {"grow", grow_operation, "", "The nodes of the whole role; `optimal`"},
        {"set_terms", set_terms_operation,
         "Any rule or term of a job, such as `last_move`; `null` removes one",
         "`edited`; `damaged`"},
        {"release", release_operation, "", "`found`"},
        {"earliest", earliest_operation, "", "`id`, `from`, `until`; the nodes; `optimal`"},
        {"hold", hold_operation, "", "`nodes`; `in_the_way`: the jobs that may still run then"},
        {"release_hold", release_hold_operation, "", "`released`"},
        {"cordon", cordon_operation, "", "`changed`"},
        {"uncordon", uncordon_operation, "", "`changed`; `still_cordoned`: `{reason: nodes}`"},
        {"tag", tag_operation, "", "`changed`"},
        {"equip", equip_operation, "", "`equipped`"},
        {"defrag", defrag_operation,
         "`jobs`, for several at once; `describe`; `take`, a name under which to carry"
         " the plan out",
         "`steps`, `moves`, `evictions`, `shrunk`; `cost`, `lower_bound`, `optimal`; "
         "`placed`, `drained`, `gained`; a lone job's nodes; `commands`; with "
         "`describe`, the whole `plan`. The status `wait` has `until`, and `plan_loss`"
         " and `expected_loss` in node-seconds"},
        {"next_steps", next_steps_operation, "`plan`, `now`", "`steps`: those that may start"},
        {"report", report_operation,
         "`plan`, `kind`, `id`, `outcome` (`done`, `failed` or `declined`), `now`", ""},
        {"replan", replan_operation, "`plan`, and the options of `defrag`", "As `defrag`"},
        {"finish", finish_operation, "`plan`, `now`", "`placed`, `drained`, `gained`"},
        {"abandon", abandon_operation, "`plan`", "`released`: the jobs that were stopped"},
        {"maintain", maintain_operation, "`take`, `describe`",
         R"(The wave's `domains`, `steps`, `moves` and `cost`; `later`: `[{"domains", )"
         R"("cost"}]`; `awaited` and `blockers`: `[{"domain", "id", "until"}]`. With )"
         "`done`: `opened`, `waiting`"},
        {"why", why_operation, "",
         R"(`fits`, `reason`; `refusal`, `binding`, `role`; `misses`: `[{"level", )"
         R"("path", "short_by", "jobs"}]`; `waiting`, with `from` and `wait`; `moving` )"
         R"(and `evicting`, as from `defrag`; `changes`: `[{"field", "value", "job"}]`)"},
        {"repair", repair_operation,
         "`describe`, as for `place`; with no failure, the `jobs` to mend",
         R"(`repairs`: each `id` with its `status`, its nodes, and `slices`: `[{"role", )"
         R"("slice", "by", "short_by"}]`; `reclaimed_from`; `steps`, `moves`, )"
         "`evictions`; `optimal`"},
        {"restore", restore_operation, "",
         R"(`restored`; `spares`: `[{"id", "node"}]`; `damaged`)"},
        {"reserve", reserve_operation, "", "`reserved`"},
        {"health", health_operation, "",
         R"(`down`; `damaged`: `[{"id", "role", "slice", "lost", "strays", )"
         R"("misplaced"}]`; `without_spares`)"},
        {"carry", carry_operation, "`to` is a state with no jobs",
         "`added`, `removed`; `damaged`; the plans `abandoned`, and the jobs `stopped`"},
        {"pack", pack_operation,
         "`items`: sizes, each a number or an array; `capacities`, a list of bins; "
         R"(`kinds`: `[{"capacity", "price", "count"}]`; `only_in`: `[{"items", )"
         R"("bins"}]`; `apart`: lists of items; `values`; `order`)",
         "`bins`, `bins_used`, `lower_bound`, `optimal`; `price`, `kinds`; with "
         "values, `value`, `upper_bound`, `left_out`. A refusal may name an `item`"},
        {"capacity", capacity_operation, "`other_racks`: `{size: count}`; `compare`",
         "By the keys given: `usable_nodes`, `deviation`, `quantiles`; `best`, "
         "`recommended`, `overtaken`, `sizes`; `job`; `interruptions`; `training`; "
         "`locality`. Times are seconds, and null is never"},
        {"simulate", simulate_operation, "`trace` and `faults` are texts",
         "`policies`: each with its `name`, `figures` and `waits`. A figure is "
         R"(`{"mean", "margin"}`)"},
        {"replay", replay_operation, "As `simulate`",
         "As `simulate`; `conclusion`: `verdict`, `gpu_hours_gained`, `share_gained`, "
         "`restarts`, `mean_wait`, `waits`; `scenarios`; `baseline_error`. A range is "
         R"(`{"mean", "least", "most"}`)"},
        {"size", size_operation, "As `simulate`",
         "`racks`, `slice`, `spares`, `share`, `lost`; the same for each of `choices`"},
    });
    return all;
}

}  // namespace cli
