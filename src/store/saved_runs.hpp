#pragma once

#include <memory>

#include "store/results_file.hpp"

namespace hailpinn {

// Which columns and arrays of a results file a run has, with their types and extents, as JSON.
// Padding hides that, so the file keeps it under /resume.
std::string layout_of(const Result& result);

// The runs of a results file, read back exactly as they were written. It throws InputError if the
// file is not one that this version can read. One thread at a time may use HDF5.
class SavedRuns {
 public:
  struct Row {
    int64_t run;
    RunKey key;
    Status status;
  };

  explicit SavedRuns(const std::filesystem::path& path);
  ~SavedRuns();

  [[nodiscard]] const StudyStamp& stamp() const { return stamp_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  // Fastest in increasing order.
  Finished read(size_t row);

 private:
  class Cells;

  std::filesystem::path path_;
  StudyStamp stamp_;
  std::vector<Row> rows_;
  std::unique_ptr<Cells> cells_;
};

}  // namespace hailpinn
