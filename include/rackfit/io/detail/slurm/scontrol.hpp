#pragma once

/// \file
/// The records that `scontrol show` prints, on one line each or on several.
///
/// Values are not quoted, and some are a user's own text, which may look like further pairs. On
/// several lines, such a value has the rest of its line. On one, a job's name ends where its user
/// begins, and after any other such value only the pairs that Slurm prints last are believed.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <rackfit/io/detail/slurm/job_record.hpp>

namespace rackfit::io::detail {

/// The key that a line starts with, if an equals sign follows it.
[[nodiscard]] inline std::string_view leading_key(std::string_view line) noexcept {
    const std::size_t equals = line.find('=');
    return equals == std::string_view::npos ? std::string_view{} : trim(line.substr(0, equals));
}

[[nodiscard]] inline bool starts_scontrol_record(std::string_view line) {
    const std::string_view key = leading_key(line);
    // A node's record may have a line of its own for the reservation that it is in.
    return is_one_of(key, {"nodename", "jobid", "partitionname"}) ||
           (is_word(key, "reservationname") && contains(lower_case(line), " starttime="));
}

/// What `scontrol` prints in place of an empty list.
[[nodiscard]] inline bool says_there_are_none(std::string_view line) {
    return is_one_of(line, {"no jobs in the system", "no reservations in the system"});
}

class scontrol_record {
public:
    scontrol_record(location at, std::vector<std::string> lines)
        : record_{std::move(at)},
          kind_{lower_case(leading_key(lines.front()))},
          is_one_line_{lines.size() == 1} {
        if (kind_ == "jobid") take_name(lines);
        for (const std::string& line : lines) add_line(words(line));
    }

    void add_to(findings& found) const {
        if (kind_ == "nodename") add_slurm_nodes(record_, {record_.required("nodename")}, found);
        if (kind_ == "partitionname") add_slurm_partition(record_, found);
        if (kind_ == "reservationname") add_slurm_reservation(record_, found);
        if (kind_ != "jobid") return;
        const std::string state = record_.required("jobstate");
        const bool runs = read_job_state(record_.at, state);
        if (runs && !record_.has("nodelist") && !is_word(state, "completing"))
            std::ignore = record_.required("nodelist");
        add_slurm_job(record_, found.expand(record_.at, runs ? record_["nodelist"] : ""), found);
    }

private:
    static bool has_state(std::string_view part) { return contains(lower_case(part), "jobstate="); }

    /// Where the name that starts at `start` ends, on a line that has more.
    [[nodiscard]] std::size_t end_of_name(const std::string& lower, std::size_t start) const {
        std::vector<std::size_t> users;
        for (auto at = lower.find(" userid=", start); at != std::string::npos;
             at = lower.find(" userid=", at + 1)) {
            const std::size_t next = lower.find(' ', at + 1);
            if (next != std::string::npos && lower.compare(next, 9, " groupid=") == 0)
                users.push_back(at);
        }
        if (users.size() > 1)
            record_.at.fail("the job's name or comment cannot be told from its fields: use --json");
        const std::size_t user = users.empty() ? lower.find(" userid=", start) : users.front();
        return user != std::string::npos && has_state(lower.substr(user))
                   ? user
                   : std::min(lower.find(' ', start), lower.size());
    }

    void take_name(std::vector<std::string>& lines) {
        constexpr std::string_view key = " jobname=";
        std::string& first = lines.front();
        const std::string lower = lower_case(first);
        const std::size_t at = lower.find(key);
        if (at == std::string::npos) return;
        const bool has_the_line = std::any_of(lines.begin() + 1, lines.end(), has_state);
        const std::size_t end = has_the_line ? first.size() : end_of_name(lower, at + key.size());
        const std::string name = first.substr(at + key.size(), end - at - key.size());
        if (is_utf8(name)) record_.add("jobname", trim(name));
        first.erase(at, end - at);
    }

    [[nodiscard]] bool is_free_text(std::string_view key) const {
        return is_one_of(key, {"command", "submitline", "workdir", "comment", "admincomment",
                               "systemcomment", "stderr", "stdin", "stdout", "extra"}) ||
               (kind_ == "nodename" && is_word(key, "reason"));
    }

    static bool is_printed_last(std::string_view key) {
        const std::string lower = lower_case(key);
        return lower.starts_with("tres") || lower.starts_with("mail") ||
               lower.starts_with("instance") || lower.starts_with("tls") ||
               lower.ends_with("pertres") || lower.starts_with("container") ||
               contains(lower, "segment") ||
               is_one_of(lower, {"topology", "switches", "power", "reservationname",
                                 "ntaskspertres", "selinuxcontext", "resvports", "stepmgrenabled"});
    }

    void add_word(std::string_view word) {
        const std::string_view key = leading_key(word);
        if (!key.empty()) record_.add(lower_case(key), word.substr(word.find('=') + 1));
    }

    void add_line(const word_list& all) {
        auto word = all.begin();
        for (; word != all.end() && !is_free_text(leading_key(*word)); ++word) add_word(*word);
        if (word == all.end() || !is_one_line_) return;
        for (auto last = all.end() - 1; last != word && is_printed_last(leading_key(*last)); --last)
            add_word(*last);
    }

    slurm_record record_;
    std::string kind_;
    bool is_one_line_;
};

/// Reads the records. It returns the text of any topology beside them, in which the lines keep
/// their numbers, or nothing if there are no such records.
[[nodiscard]] inline std::optional<std::string> read_scontrol(std::string_view content,
                                                              std::string_view source,
                                                              findings& found) {
    std::string others;
    std::size_t other_lines = 0;
    std::vector<std::string> record;
    std::size_t first = 0;
    const auto finish = [&] {
        if (!record.empty())
            scontrol_record{at_line(source, first), std::exchange(record, {})}.add_to(found);
    };
    for (line_reader lines{content}; lines.next();) {
        const std::string_view line = lines.trimmed();
        if (says_there_are_none(line)) {
            finish();
            first = lines.number();
            found.lists_jobs = found.lists_jobs || contains(lower_case(line), "jobs");
            if (!contains(lower_case(line), "jobs") && !found.reservations)
                found.reservations.emplace();
        } else if (starts_scontrol_record(line)) {
            finish();
            first = lines.number();
            record.emplace_back(line);
        } else if (!record.empty() && !is_one_of(leading_key(line), {"blockname", "blocksizes",
                                                                     "switchname", "ringname"})) {
            record.emplace_back(line);
        } else {
            finish();
            others.append(lines.number() - 1 - other_lines, '\n').append(lines.line());
            other_lines = lines.number() - 1;
        }
    }
    finish();
    return first == 0 ? std::nullopt : std::optional{std::move(others)};
}

}  // namespace rackfit::io::detail
