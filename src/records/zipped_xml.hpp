#pragma once

// XML documents in a zip archive, read as streams so that memory does not grow with them.

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace hailpinn::records {

// Names are without their prefix.
struct XmlTag {
  std::string_view name;
  const char** attributes;  // names and values in turn

  // "" if it is absent.
  std::string_view operator[](std::string_view key) const;
};

class ZippedXml {
 public:
  using Open = std::function<void(const XmlTag&)>;
  // With the text since the last tag.
  using Close = std::function<void(std::string_view name, const std::string& text)>;

  // Messages name `path`.
  ZippedXml(std::filesystem::path path, const std::filesystem::path& file);

  // False if the archive has no such part.
  bool read(const std::string& part, const Open& open, const Close& close = {});

  [[noreturn]] void damaged(std::string_view why) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<void, int (*)(void*)> archive_;
  size_t packed_, unpacked_ = 0;
};

}  // namespace hailpinn::records
