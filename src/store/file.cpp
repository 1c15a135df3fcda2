#include "store/file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstring>

#include "base/format.hpp"

namespace hailpinn {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0, "open");
}

File::~File() { close(descriptor_); }

void File::check(bool done, std::string_view action) const {
  if (done) return;
  const std::string cause = std::generic_category().message(errno);
  throw StorageError(formatted("{}: cannot {} it: {}", path_.string(), action, cause));
}

uint64_t File::size() const {
  struct stat status{};
  check(fstat(descriptor_, &status) == 0, "examine");
  return status.st_size;
}

std::string File::read(uint64_t offset, size_t count) const {
  std::string bytes(count, '\0');
  size_t done = 0;
  while (done < count) {
    const ssize_t more = pread(descriptor_, &bytes[done], count - done, offset + done);
    check(more >= 0, "read");
    if (more == 0) break;
    done += more;
  }
  bytes.resize(done);
  return bytes;
}

void File::write(uint64_t offset, std::string_view bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t more = pwrite(descriptor_, &bytes[done], bytes.size() - done, offset + done);
    check(more > 0, "write to");
    done += more;
  }
}

void File::truncate(uint64_t size) const { check(ftruncate(descriptor_, size) == 0, "truncate"); }

// EINVAL: this file system has no way to sync a folder.
void File::sync() const { check(fsync(descriptor_) == 0 || errno == EINVAL, "write to"); }

// Not every user and file system can do each of these.
void File::guard_like(const std::filesystem::path& other) const {
  struct stat model{};
  if (stat(other.c_str(), &model) != 0) return;
  const bool same_group = fchown(descriptor_, model.st_uid, model.st_gid) == 0 ||
                          fchown(descriptor_, -1, model.st_gid) == 0;
  std::string names(XATTR_LIST_MAX, '\0'), value(XATTR_SIZE_MAX, '\0');
  const ssize_t end = listxattr(other.c_str(), names.data(), names.size());
  for (const char* name = names.data(); name - names.data() < end; name += std::strlen(name) + 1) {
    const ssize_t size = getxattr(other.c_str(), name, value.data(), value.size());
    if (size >= 0) fsetxattr(descriptor_, name, value.data(), size, 0);
  }
  fchmod(descriptor_, (model.st_mode & (same_group ? 0777 : 0707)) | S_IRUSR | S_IWUSR);
}

// GPFS keeps flock within a node, and fcntl's locks across the cluster. This kind belongs to the
// open file, so it also keeps out other threads.
bool File::try_lock() const {
  struct flock whole{.l_type = F_WRLCK, .l_whence = SEEK_SET};
  if (fcntl(descriptor_, F_OFD_SETLK, &whole) != 0) {
    check(errno == EAGAIN || errno == EACCES, "lock");
    return false;
  }
  struct stat opened{}, named{};
  return fstat(descriptor_, &opened) == 0 && stat(path_.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

bool holds_data(const std::filesystem::path& path) { return exists(path) && file_size(path) > 0; }

void put_in_place(const std::filesystem::path& partial, const std::filesystem::path& path) {
  using std::filesystem::perms;
  if (const auto old = status(path); exists(old)) {
    std::error_code ignored;
    permissions(partial, ~old.permissions() & perms::all, std::filesystem::perm_options::remove,
                ignored);
  }
  File(partial, O_RDONLY).sync();
  std::filesystem::rename(partial, path);
  File(std::filesystem::absolute(path).parent_path(), O_RDONLY).sync();
}

}  // namespace hailpinn
