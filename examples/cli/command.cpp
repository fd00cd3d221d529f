#include "command.hpp"

namespace cli {

std::vector<command> commands() {
    return {show_command(),         list_command(),    place_command(),    grow_command(),
            set_terms_command(),    release_command(), earliest_command(), hold_command(),
            release_hold_command(), cordon_command(),  uncordon_command(), tag_command(),
            equip_command(),        defrag_command(),  maintain_command(), why_command(),
            repair_command(),       restore_command(), reserve_command(),  health_command(),
            carry_command(),        pack_command(),    capacity_command(), simulate_command(),
            replay_command(),       size_command(),    convert_command(),  diff_command(),
            export_command(),       serve_command(),   reference_command()};
}

}  // namespace cli
