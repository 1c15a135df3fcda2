#pragma once

#include <array>
#include <charconv>
#include <iostream>
#include <span>
#include <utility>

namespace hailpinn {

// Rows of numbers on standard output, each in its shortest round-trip form.
class CsvWriter {
 public:
  explicit CsvWriter(std::string_view header) { std::cout << header << '\n'; }
  ~CsvWriter() { flush(); }

  // A whole number that starts the next row.
  void lead(int64_t number) {
    used_ = std::to_chars(&buffer_[used_], &buffer_[used_ + kRoom], number).ptr - buffer_.data();
    buffer_[used_++] = ',';
  }

  void row(std::initializer_list<double> values) { row(std::span(values)); }
  // Of at most 30 values.
  void row(std::span<const double> values) {
    for (const double value : values) {
      // Adding zero turns -0 into 0.
      used_ =
          std::to_chars(&buffer_[used_], &buffer_[used_ + kRoom], value + 0.0).ptr - buffer_.data();
      buffer_[used_++] = ',';
    }
    buffer_[used_ - 1] = '\n';
    if (used_ + 32 * kRoom > buffer_.size()) flush();
  }

 private:
  static constexpr size_t kRoom = 32;

  void flush() {
    std::cout.write(buffer_.data(), static_cast<std::streamsize>(std::exchange(used_, 0)));
  }

  std::array<char, 1 << 16> buffer_{};
  size_t used_ = 0;
};

}  // namespace hailpinn
