#pragma once

/// \file
/// Writing a file whole or not at all.

#include <cerrno>
#include <concepts>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rackfit/core/result.hpp>
#include <rackfit/io/detail/text/files.hpp>

namespace rackfit::io {
namespace detail {

/// A new file beside its target, which is removed unless it replaces the target. Where the file
/// system allows, it has no name until it is whole, so a kill while it is written leaves nothing.
/// Its name is a hidden one, lest it be read with the rest of its folder.
class replacement_file {
public:
    explicit replacement_file(std::filesystem::path target) : target_{std::move(target)} {
        constexpr mode_t usual_mode = 0666;  // Less the umask, which mkstemp would ignore.
#ifdef O_TMPFILE
        if (::access(open_files, X_OK) == 0)
            descriptor_ =
                ::open(target_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, usual_mode);
#endif
        if (descriptor_ >= 0) return;
        take_name([&](const char* name) {
            descriptor_ = ::open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, usual_mode);
            return descriptor_ >= 0;
        });
    }

    replacement_file(const replacement_file&) = delete;
    replacement_file& operator=(const replacement_file&) = delete;

    ~replacement_file() {
        ::close(descriptor_);
        if (!path_.empty()) ::unlink(path_.c_str());
    }

    void replace_target_with(std::string_view bytes) {
        if (struct stat old{}; ::stat(target_.c_str(), &old) == 0) {
            if (!S_ISREG(old.st_mode)) reject("cannot write it: it is not a regular file");
            require(::fchmod(descriptor_, old.st_mode & ~mode_t{S_IFMT}) == 0);
        }
        while (!bytes.empty()) {
            const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
            require(written >= 0 || errno == EINTR);
            if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
        }
        require(::fsync(descriptor_) == 0);
        const std::filesystem::path parent = target_.parent_path();  // Nothing may throw later.
        if (path_.empty()) {
            take_name([&, own = text(open_files, descriptor_)](const char* name) {
                return ::linkat(AT_FDCWD, own.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
            });
        }
        require(std::rename(path_.c_str(), target_.c_str()) == 0);
        path_.clear();
        // The file is replaced by now. Syncing its folder only makes that outlast a power cut.
        if (const int folder = ::open(parent.c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
            ::fsync(folder);
            ::close(folder);
        }
    }

private:
    static constexpr const char* open_files = "/proc/self/fd/";

    /// `make` fails with EEXIST for a name that is taken.
    template <std::predicate<const char*> Make>
    void take_name(Make make) {
        for (unsigned attempt = 0; path_.empty(); ++attempt) {
            std::string name =
                target_.parent_path() / text(".rackfit-", ::getpid(), "-", attempt, ".tmp");
            if (make(name.c_str())) path_ = std::move(name);
            require(!path_.empty() || errno == EEXIST);
        }
    }

    static void require(bool succeeded) {
        if (!succeeded) reject("cannot write it: ", last_system_error());
    }

    std::filesystem::path target_;
    std::string path_;
    int descriptor_ = -1;
};

}  // namespace detail

/// Replaces a file, or makes it. A reader, and whoever comes after a crash, sees the old file or
/// the new one, never a part. A symbolic link is followed, and the file's permissions are kept.
///
/// \return `invalid` if it cannot be written. The message has the cause, and not the path.
inline result<> replace_file(const std::filesystem::path& path, std::string_view bytes) {
    std::error_code fault;
    std::filesystem::path target = absolute(path, fault);
    if (!fault) target = weakly_canonical(target, fault);
    // That stops at a link whose target does not exist yet, and fails on a loop.
    for (std::error_code absent; !fault && is_symlink(target, absent);) {
        target = target.parent_path() / read_symlink(target, fault);
        if (!fault) target = weakly_canonical(target, fault);
    }
    if (fault) return rackfit::detail::invalid("cannot write it: ", fault.message());
    try {
        detail::replacement_file{target}.replace_target_with(bytes);
        return {};
    } catch (const bad_input& failure) {
        return rackfit::detail::invalid(failure.what());
    }
}

}  // namespace rackfit::io
