#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "records/record_source.hpp"

namespace hailpinn {

// A file that lasts as long as the object.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view bytes = "") {
    std::filesystem::create_directories(path_.parent_path());
    std::ofstream(path_, std::ios::binary) << bytes;
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove_all(path_.parent_path(), ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ = std::filesystem::path(testing::TempDir()) /
                                ("hailpinn-records-" + std::to_string(getpid())) / "lab";
};

inline Table table_of(std::string_view bytes) { return read_table(ScratchFile(bytes).path()); }

inline Record read_record(const Table& table, const RecordSource& source) {
  const std::vector<Record> records = read_records(table, source);
  EXPECT_EQ(records.size(), 1);
  return records.at(0);
}

inline Record record_of(std::string_view bytes, const RecordSource& source = {}) {
  return read_record(table_of(bytes), source);
}

inline RecordSource source_of(Channel channel, const SignalSource& signal) {
  RecordSource source;
  source.signals[static_cast<size_t>(channel)] = signal;
  return source;
}

// The message of the InputError that the action throws.
std::string refusal(auto action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string refusal_of(std::string_view bytes, const RecordSource& source = {}) {
  return refusal([&] { record_of(bytes, source); });
}

inline auto near(const std::vector<double>& values) {
  return testing::Pointwise(testing::NanSensitiveDoubleNear(1e-12), values);
}

}  // namespace hailpinn
