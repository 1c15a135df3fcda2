#include "records/zipped_xml.hpp"

#include <expat.h>
#include <minizip/unzip.h>
#include <zlib.h>

#include <exception>

#include "records/cells.hpp"
#include "records/gzip.hpp"

namespace hailpinn::records {
namespace {

std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

class Parser {
 public:
  Parser(const ZippedXml::Open& open, const ZippedXml::Close& close) : open_(open), close_(close) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(),
                               [](void* data, const char* name, const char** attributes) {
                                 handle(data, [&](Parser& self) {
                                   self.text_.clear();
                                   self.open_({local_name(name), attributes});
                                 });
                               });
    XML_SetEndElementHandler(parser_.get(), [](void* data, const char* name) {
      handle(data, [&](Parser& self) {
        if (self.close_) self.close_(local_name(name), self.text_);
        self.text_.clear();
      });
    });
    XML_SetCharacterDataHandler(parser_.get(), [](void* data, const char* text, int size) {
      handle(data, [&](Parser& self) { self.text_.append(text, size); });
    });
  }

  // An empty block ends the document. False if it is not well formed.
  bool feed(const char* block, int size) {
    const XML_Status status = XML_Parse(parser_.get(), block, size, size == 0);
    if (error_) std::rethrow_exception(error_);
    return status == XML_STATUS_OK;
  }

 private:
  // An exception must not pass through the C library.
  static void handle(void* data, auto action) {
    Parser& self = *static_cast<Parser*>(data);
    try {
      if (!self.error_) action(self);
    } catch (...) {
      self.error_ = std::current_exception();
    }
  }

  const ZippedXml::Open& open_;
  const ZippedXml::Close& close_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  std::string text_;
  std::exception_ptr error_;
};

}  // namespace

std::string_view XmlTag::operator[](std::string_view key) const {
  for (const char** at = attributes; *at; at += 2) {
    if (local_name(at[0]) == key) return at[1];
  }
  return "";
}

ZippedXml::ZippedXml(std::filesystem::path path, const std::filesystem::path& file)
    : path_(std::move(path)),
      archive_(unzOpen64(file.c_str()), unzClose),
      packed_(file_size(file)) {
  if (!archive_) damaged("its list of parts is missing");
}

void ZippedXml::damaged(std::string_view why) const {
  refuse(path_, 0, "the workbook or zip archive is damaged or cut off: {}; copy or save it again",
         why);
}

bool ZippedXml::read(const std::string& part, const Open& open, const Close& close) {
  if (unzLocateFile(archive_.get(), part.c_str(), {}) != UNZ_OK) return false;
  unz_file_info64 stated{};
  if (unzGetCurrentFileInfo64(archive_.get(), &stated, nullptr, 0, nullptr, 0, nullptr, 0) !=
          UNZ_OK ||
      unzOpenCurrentFile(archive_.get()) != UNZ_OK) {
    damaged(cite(part) + " cannot be opened");
  }
  check_unpacked(path_, packed_, unpacked_ += stated.uncompressed_size);
  Parser parser(open, close);
  std::string block(size_t{1} << 16, '\0');
  size_t total = 0;
  uLong checksum = 0;
  for (int size = 1; size > 0;) {
    size = unzReadCurrentFile(archive_.get(), block.data(), block.size());
    total += std::max(size, 0);
    if (size < 0 || total > stated.uncompressed_size) damaged(cite(part) + " cannot be unpacked");
    checksum = crc32(checksum, reinterpret_cast<const Bytef*>(block.data()), size);
    if (!parser.feed(block.data(), size)) damaged(cite(part) + " is not valid XML");
  }
  unzCloseCurrentFile(archive_.get());
  if (checksum != stated.crc) damaged(cite(part) + " fails its checksum");
  return true;
}

}  // namespace hailpinn::records
