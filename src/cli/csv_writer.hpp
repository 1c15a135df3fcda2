#pragma once

#include <array>
#include <charconv>
#include <iostream>
#include <utility>

#include "base/text.hpp"
#include "predict/predict.hpp"

namespace hailpinn {

// Rows of at most 32 numbers on standard output, each in its shortest round-trip form.
class CsvWriter final : public RowSink {
 public:
  ~CsvWriter() override { flush(); }

  void begin(const std::vector<std::string>& columns, size_t integers) override {
    std::cout << join(columns, ",") << '\n';
    integers_ = integers;
  }

  void row(std::span<const double> values) override {
    for (const double value : values.first(integers_)) write(static_cast<int64_t>(value));
    // Adding zero turns -0 into 0.
    for (const double value : values.subspan(integers_)) write(value + 0.0);
    buffer_[used_ - 1] = '\n';
    if (used_ + 32 * kRoom > buffer_.size()) flush();
  }

 private:
  static constexpr size_t kRoom = 32;

  void write(auto number) {
    used_ = std::to_chars(&buffer_[used_], &buffer_[used_ + kRoom], number).ptr - buffer_.data();
    buffer_[used_++] = ',';
  }

  void flush() {
    std::cout.write(buffer_.data(), static_cast<std::streamsize>(std::exchange(used_, 0)));
  }

  std::array<char, 1 << 16> buffer_{};
  size_t used_ = 0, integers_ = 0;
};

}  // namespace hailpinn
