#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file_lock.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// Negative unless it is a regular file. NFS locks only a file that is open for writing.
int open_to_lock(const char* path) {
    if (struct stat named{}; ::stat(path, &named) != 0 || !S_ISREG(named.st_mode)) return -1;
    const int descriptor = ::open(path, O_RDWR | O_CLOEXEC);
    return descriptor >= 0 ? descriptor : ::open(path, O_RDONLY | O_CLOEXEC);
}

bool still_names(const char* path, int descriptor) {
    struct stat named{};
    struct stat opened{};
    return ::stat(path, &named) == 0 && ::fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

}  // namespace

file_lock::file_lock(const std::string& path) {
    // Whoever had the lock has probably replaced the file, and then the new one must be locked.
    while ((descriptor_ = open_to_lock(path.c_str())) >= 0) {
        if (::flock(descriptor_, LOCK_EX) == 0) {
            if (still_names(path.c_str(), descriptor_)) return;
        } else if (errno != EINTR) {
            const std::string cause = std::generic_category().message(errno);
            complain(fmt::format("warning: {}: cannot lock it: {}", path, cause));
            return;
        }
        ::close(descriptor_);
    }
}

file_lock::~file_lock() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

}  // namespace cli
