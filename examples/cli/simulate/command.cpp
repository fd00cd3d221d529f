#include "message.hpp"
#include "run.hpp"
#include "study.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

json usual_policies() {
    return {"blind", "best_fit", "end_together", "spares", "defrag", "defrag+slice=18"};
}

int run_simulate(const invocation& call) {
    json message = message_for(call);
    message.erase("op");
    const field whole{message};
    record members{whole};
    simulation::study plan = simulation::read_study(simulation::read_simulated_racks(call, members),
                                                    members, files_by::path, usual_policies());
    if (members.find("html")) plan.costs.episodes = 4;

    const simulation::outcomes runs = run_study(plan);
    if (plan.inputs.is_full_queue && runs.front().front().seconds == 0) {
        complain(
            "warning: the run ended as it began, since no job had to wait; give more --jobs, or a "
            "--load");
    }
    const json summary = summarise(plan, runs);
    session none;
    const int status = save_and_report(call, none, summary, simulation::print_table);
    simulation::write_report(members.find("csv"), [&] { return simulation::to_csv(summary); });
    simulation::write_report(members.find("svg"), [&] { return simulation::to_svg(summary); });
    simulation::write_report(members.find("html"), [&] { return to_html(summary, plan, runs); });
    return status;
}

}  // namespace

json simulate_operation(session& context, record& message) {
    const simulation::study plan =
        simulation::read_study(simulation::read_simulated_racks(context, message), message,
                               context.files(), usual_policies());
    message.finish();
    return summarise(plan, run_study(plan));
}

command simulate_command() {
    return {
        .name = "simulate",
        .summary = "Compare policies on a simulated cluster",
        .examples =
            "  rackfit simulate --html report.html\n"
            "  rackfit simulate --cluster topology.conf --trace jobs.csv --queue backfill --price "
            "4\n"
            "  rackfit simulate --mix large --load 90% --policy defrag --policy defrag+reserve=1",
        .flags = simulation::study_flags(),
        .run = run_simulate};
}

}  // namespace cli
