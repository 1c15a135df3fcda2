#pragma once

// Values as bytes, for checkpoints, the journal and messages between ranks. The bytes name no
// types, so they must be read as the type that wrote them, on the same kind of machine.
//
// It takes trivially copyable values, strings, vectors, maps, pairs, tuples, optionals, variants,
// shared_ptr<const T>, Eigen's matrices, and structs that list their members:
//
//   static auto members(auto& x) { return std::tie(x.name, x.values); }

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <variant>

namespace hailpinn {
namespace bytes_detail {

template <class T>
concept Listed = requires(T x) { T::members(x); };
template <class T>
concept Tuple = requires { std::tuple_size<T>::value; };
template <class T>
concept Variant = requires { std::variant_size<T>::value; };
template <class T>
concept Nullable = requires(T x) { x.reset(), *x; };
template <class T>
concept Matrix = requires { T::RowsAtCompileTime; };
template <class T>
concept Container = requires(T x) { x.clear(), x.size(); };

// Its memory is its value. That of a pointer or a view is not.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                !std::ranges::borrowed_range<T> && !Listed<T> && !Nullable<T> && !Variant<T>;
template <class T>
concept Block = std::ranges::contiguous_range<T> && Plain<typename T::value_type>;

template <class T>
void write(std::string& out, const T& x) {
  const auto raw = [&](const auto* first, size_t count) {
    out.append(reinterpret_cast<const char*>(first), count * sizeof *first);
  };
  if constexpr (Listed<T>) {
    write(out, T::members(x));
  } else if constexpr (Matrix<T>) {
    write(out, std::pair<uint64_t, uint64_t>(x.rows(), x.cols()));
    raw(x.data(), x.size());
  } else if constexpr (Tuple<T>) {
    std::apply([&](const auto&... each) { (write(out, each), ...); }, x);
  } else if constexpr (Variant<T>) {
    write(out, static_cast<uint8_t>(x.index()));
    std::visit([&](const auto& held) { write(out, held); }, x);
  } else if constexpr (Nullable<T>) {
    write(out, uint8_t{static_cast<bool>(x)});
    if (x) write(out, *x);
  } else if constexpr (Container<T>) {
    write(out, uint64_t{x.size()});
    if constexpr (Block<T>) {
      raw(x.data(), x.size());
    } else {
      for (const auto& item : x) write(out, item);
    }
  } else {
    static_assert(Plain<T>, "list the members of this type");
    raw(&x, 1);
  }
}

inline void require(bool fits) {
  if (!fits) throw std::runtime_error("the saved bytes do not fit this build of hailpinn");
}

// In place: a vector or a matrix of the right size keeps its memory.
template <class T>
void read(std::string_view& in, T& x);

template <class T>
T next(std::string_view& in) {
  T x{};
  read(in, x);
  return x;
}

template <class T>
void read(std::string_view& in, T& x) {
  const auto raw = [&](auto* first, size_t count) {
    require(count <= in.size() / sizeof *first);
    std::copy_n(in.data(), count * sizeof *first, reinterpret_cast<char*>(first));
    in.remove_prefix(count * sizeof *first);
  };
  if constexpr (Listed<T>) {
    auto members = T::members(x);
    read(in, members);
  } else if constexpr (Matrix<T>) {
    const auto [rows, columns] = next<std::pair<int64_t, int64_t>>(in);
    const auto fits = [](int64_t size, int fixed) { return fixed < 0 ? size >= 0 : size == fixed; };
    require(fits(rows, T::RowsAtCompileTime) && fits(columns, T::ColsAtCompileTime));
    require(columns == 0 || rows <= std::ssize(in) / columns);
    x.resize(rows, columns);
    raw(x.data(), x.size());
  } else if constexpr (Tuple<T>) {
    std::apply([&](auto&... each) { (read(in, each), ...); }, x);
  } else if constexpr (Variant<T>) {
    [&]<size_t... I>(size_t index, std::index_sequence<I...>) {
      require(((index == I && (read(in, x.template emplace<I>()), true)) || ...));
    }(next<uint8_t>(in), std::make_index_sequence<std::variant_size_v<T>>{});
  } else if constexpr (Nullable<T>) {
    using Held = std::remove_cvref_t<decltype(*x)>;
    if (next<uint8_t>(in) == 0) return x.reset();
    if constexpr (requires { x.get(); }) {
      x = std::make_shared<Held>(next<Held>(in));
    } else {
      x = next<Held>(in);
    }
  } else if constexpr (Container<T>) {
    const auto count = next<uint64_t>(in);
    require(count <= in.size());
    if constexpr (Block<T>) {
      x.resize(count);
      raw(x.data(), count);
    } else {
      x.clear();
      for (uint64_t i = 0; i < count; ++i) {
        if constexpr (requires { typename T::mapped_type; }) {
          read(in, x[next<typename T::key_type>(in)]);
        } else {
          x.push_back(next<typename T::value_type>(in));
        }
      }
    }
  } else {
    static_assert(Plain<T>, "list the members of this type");
    raw(&x, 1);
  }
}

}  // namespace bytes_detail

template <class T>
std::string to_bytes(const T& value) {
  std::string bytes;
  bytes_detail::write(bytes, value);
  return bytes;
}

// Throws std::runtime_error if there are too few bytes, or too many. `value` may be a std::tie.
template <class T>
T from_bytes(std::string_view bytes, T value = {}) {
  bytes_detail::read(bytes, value);
  bytes_detail::require(bytes.empty());
  return value;
}

}  // namespace hailpinn
